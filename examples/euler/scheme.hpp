// The finite-volume scheme: its residual and Jacobian, computed where the matrix lives. All calls are collective.
#pragma once

#include "dual.hpp"

#include <petscmat.h>

#include <memory>

class Scheme {
public:
  // The domain and the dual must outlive this. The matrix is `bdia`, unless the options say otherwise.
  PetscErrorCode Create(const Domain &domain, const Dual &dual);

  // Gives a vector of conserved variables that holds the free stream.
  PetscErrorCode CreateState(Vec *state) const;

  // Sets `residual` to the net flux out of each control volume, and `norm` to its 2-norm. In subsonic flow, momentum is
  // divided by the driving speed, so that all equations count alike. The same state gives the same bits. If a density
  // or pressure is not positive, the norm is infinite and the residual is not set.
  PetscErrorCode ComputeResidual(Vec state, Vec residual, PetscReal *norm);

  // Assembles G V/dt + dR/dU, with local time steps and the first-order flux, at the last residual's state.
  PetscErrorCode AssembleJacobian(PetscReal cfl);

  // Sets `next` to state + share * change, but shortens the step of each node whose state would jump.
  // `largest` is the greatest relative change of a density, velocity or pressure before that.
  PetscErrorCode Advance(Vec state, PetscReal share, Vec change, Vec next, PetscReal *largest) const;

  // The mass that leaves through each of the dual's openings, at the last residual's state.
  PetscErrorCode ComputeOutflows(std::vector<PetscReal> *outflows) const;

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

  const Domain *domain_ = nullptr;
  PetscInt size_ = 0, opening_count_ = 0;
  std::shared_ptr<const Node> nodes_; // arrays; on the GPU, if the vectors are
  std::shared_ptr<const Link> links_;
  std::shared_ptr<const BoundaryFace> openings_;
  std::shared_ptr<const Patch> patches_;
  bool is_duct_ = false;     // it has an inlet or an outlet, and only then are shocks sensed and offsets shortened
  PetscReal speed_ = 0;      // that drives the flow
  PetscReal lift_ = 0;       // at the last residual's state, if the far field has a vortex
  OwnedVec lift_weights_;    // of the primitive variables; null without a vortex
  PetscReal still_lift_ = 0; // what they give for the free stream
  Field primitive_, gradient_;
  OwnedVec scratch_; // a value for each node
  OwnedVec entries_;
  OwnedMat jacobian_;
  bool is_on_gpu_ = false;
  PetscReal noise_ = 0;
};
