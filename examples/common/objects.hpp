// PETSc's vectors and shell matrices. Sizes are this rank's number of rows.
#pragma once

#include "driver.hpp"

inline PetscErrorCode CreateVector(MPI_Comm comm, PetscInt rows, VecType type, Vec *x) {
  PetscFunctionBeginUser;
  PetscCall(VecCreate(comm, x));
  PetscCall(VecSetSizes(*x, rows, PETSC_DETERMINE));
  PetscCall(VecSetType(*x, type));
  PetscFunctionReturn(kSuccess);
}

// Whether work on `x` runs on the GPU.
inline PetscErrorCode IsOnGpu([[maybe_unused]] Vec x, bool *on_gpu) {
  PetscBool is_cuda = PETSC_FALSE, is_bound = PETSC_FALSE;

  PetscFunctionBeginUser;
#ifdef PETSC_HAVE_CUDA
  PetscCall(PetscObjectTypeCompareAny(reinterpret_cast<PetscObject>(x), &is_cuda, VECSEQCUDA, VECMPICUDA, ""));
  PetscCall(VecBoundToCPU(x, &is_bound));
#endif
  *on_gpu = is_cuda && !is_bound;
  PetscFunctionReturn(kSuccess);
}

inline PetscErrorCode CreateShell(PetscInt rows, VecType type, void *context, Mat *A) {
  PetscFunctionBeginUser;
  PetscCall(MatCreateShell(PETSC_COMM_WORLD, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE, context, A));
  PetscCall(MatShellSetVecType(*A, type));
  PetscFunctionReturn(kSuccess);
}

// The function type that MatShellSetOperation() takes, which differs between PETSc's versions.
template <class Operation>
Operation OperationOf(PetscErrorCode (*)(Mat, MatOperation, Operation));

template <class... Vectors>
PetscErrorCode SetOperation(Mat A, MatOperation name, PetscErrorCode (*operation)(Mat, Vectors...)) {
  return MatShellSetOperation(A, name, reinterpret_cast<decltype(OperationOf(MatShellSetOperation))>(operation));
}
