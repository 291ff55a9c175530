// Coarse-mesh acceleration of the nodal method.
//
// The best correction for a residual r is x = inv(A - F / s) r, with Wielandt's shift s just above k. That is
// inv(A) (r + F x / s), and F x is smooth. So finite differences on the nodes, with all groups in one system, give it
// well enough. The correction is linear, and cannot change the solution.
#pragma once

#include "multigroup.hpp"

class CoarseMesh {
public:
  // The mesh has order 1, and the shift lies above its k. The solver's options start with -coarse_.
  PetscErrorCode Create(const Mesh &mesh, double shift, const StorageTypes &types);

  // r += F x / s, on the same nodes at any order.
  PetscErrorCode AddFission(const Multigroup &system, Vec residual);

  KSP solver() const { return ksp_; }

private:
  double shift_ = 1;
  CsrMatrix matrix_;
  OwnedKSP ksp_;
  OwnedVec source_, flux_;
};
