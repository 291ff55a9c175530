// The finite-volume scheme: its residual and Jacobian, computed where the matrix lives. All calls are collective.
#pragma once

#include "dual.hpp"
#include "gas.hpp"

#include <petscmat.h>

#include <memory>

class Scheme {
public:
  // `dual` must outlive this. The matrix is `bdia`, unless the options say otherwise.
  PetscErrorCode Create(DM plex, const Dual &dual, const Primitive &free_stream);

  // Gives a vector of conserved variables that holds the free stream.
  PetscErrorCode CreateState(Vec *state) const;

  // Sets `residual` to the net flux out of each control volume, and `norm` to its 2-norm. The same state gives the same
  // bits. If a density or pressure is not positive, the norm is infinite and the residual is not set.
  PetscErrorCode ComputeResidual(Vec state, Vec residual, PetscReal *norm);

  // Assembles V/dt + dR/dU, with local time steps and the first-order flux, at the last residual's state.
  PetscErrorCode AssembleJacobian(PetscReal cfl);

  // Sets `next` to state + share * change, but shortens the step of each node whose density or pressure would jump.
  // `largest` is the greatest relative change of either before that.
  PetscErrorCode Advance(Vec state, PetscReal share, Vec change, Vec next, PetscReal *largest) const;

  Mat jacobian() const { return jacobian_; }
  bool is_on_gpu() const { return is_on_gpu_; }
  // A residual norm that rounding errors could account for.
  PetscReal noise() const { return noise_; }

private:
  // Values at the own nodes, and a copy with the ghosts' too.
  struct Field {
    OwnedDM dm;
    OwnedVec own, local;

    PetscErrorCode Create(DM plex, const Dual &dual, Quantity quantity, VecType type);
    PetscErrorCode Exchange() const;
  };

  PetscInt size_ = 0;
  std::shared_ptr<const Node> nodes_; // arrays; on the GPU, if the vectors are
  std::shared_ptr<const Link> links_;
  Primitive free_stream_{};
  Field primitive_, gradient_;
  OwnedVec scratch_; // a value for each node
  OwnedVec entries_;
  OwnedMat jacobian_;
  bool is_on_gpu_ = false;
  PetscReal noise_ = 0;
};
