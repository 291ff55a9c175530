#include "coarse_mesh.hpp"

#include "differences.hpp"
#include "solver.hpp"

PetscErrorCode CoarseMesh::Create(const Mesh &mesh, double shift, const StorageTypes &types) {
  constexpr PetscReal kTolerance = 0.01;
  constexpr PetscInt kMostIterations = 500;
  PC pc;

  PetscFunctionBeginUser;
  shift_ = shift;
  PetscCall(CreateCoupledMatrix(mesh, shift, types.mat.c_str(), &matrix_));
  PetscCall(MatCreateVecs(matrix_, flux_.address(), source_.address()));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp_.address()));
  PetscCall(KSPSetOptionsPrefix(ksp_, "coarse_"));
  PetscCall(KSPSetOperators(ksp_, matrix_, matrix_));
  PetscCall(KSPSetType(ksp_, KSPSLANTBCGS));
  PetscCall(KSPSetTolerances(ksp_, kTolerance, 0, PETSC_DEFAULT, kMostIterations));
  PetscCall(KSPGetPC(ksp_, &pc));
  PetscCall(PCSetType(pc, PCPBJACOBI)); // a sweep would tilt a symmetric core
  PetscCall(KSPSetFromOptions(ksp_));
  PetscCall(PreferTrueResidual(ksp_));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CoarseMesh::AddFission(const Multigroup &system, Vec residual) {
  KSPConvergedReason reason;

  PetscFunctionBeginUser;
  PetscCall(RestrictToMeans(system, residual, source_));
  PetscCall(SolveOrAbandon(ksp_, source_, flux_));
  PetscCall(KSPGetConvergedReason(ksp_, &reason));
  if (reason > 0) PetscCall(AddCoarseFission(system, 1 / shift_, flux_, residual)); // else the step is only slower
  PetscFunctionReturn(kSuccess);
}
