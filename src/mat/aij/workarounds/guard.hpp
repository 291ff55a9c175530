// A program that works with host vectors also hands them to whatever PETSc derives from a Slant matrix on the GPU:
// factors, submatrices, products, multigrid levels and block Jacobi. All of those take any vector for a CUDA vector.
#pragma once

#include "glue/petsc.hpp"

namespace slant {

// From now on, every new object of those stock types mirrors host vectors. Safe to repeat.
PetscErrorCode GuardStockTypes();

} // namespace slant
