// The eigensolver's subspace: fluxes V whose losses U = A V are orthonormal, and the projection U' F V of F inv(A).
#pragma once

#include "multigroup.hpp"

// A flux and its losses.
struct Pair {
  OwnedVec x, Ax;
};

class Subspace {
public:
  static constexpr int kCapacity = 10;
  // Entries past the subspace's size are zero.
  using Coordinates = std::array<PetscScalar, kCapacity>;
  using Projection = std::array<Coordinates, kCapacity>;

  PetscErrorCode Create(const Multigroup &system);

  bool is_full() const { return size_ == kCapacity; }
  // Fill this and call Extend(), which takes it in unless it lies in the subspace already.
  Pair &candidate() { return pairs_[size_]; }
  PetscErrorCode Extend();

  // Starts again from two pairs, and leaves `previous` undefined.
  PetscErrorCode Restart(const Pair &best, Pair &previous);

  // Gives the best approximation to the fundamental mode. Its losses have norm 1.
  PetscErrorCode Extract(PetscReal *k, Pair &best);
  // After Extract(): the eigenvalue that comes next in the subspace.
  PetscReal SecondEigenvalue() const;
  // As Extract(), for (A - F) flux = source, by Galerkin's condition that the residual be orthogonal to U.
  PetscErrorCode ExtractResponse(Vec source, Pair &best);

private:
  PetscErrorCode Combine(Pair &best);
  PetscErrorCode Orthonormalise(bool *is_new);

  const Multigroup *system_ = nullptr;
  std::array<Pair, kCapacity> pairs_;
  std::array<Vec, kCapacity> V_{}, U_{}; // the pairs' vectors, as VecMDot() takes them
  OwnedVec work_;
  Projection H_{};
  Coordinates best_{};
  int size_ = 0;
};
