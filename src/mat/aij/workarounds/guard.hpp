// A program that works with host vectors also hands them to whatever PETSc derives from a Slant matrix on the GPU:
// factors, submatrices, products, multigrid levels and block Jacobi. All of those take any vector for a CUDA vector.
#pragma once

#include "glue/petsc.hpp"

namespace slant {

// From now on, what may derive from a Slant matrix mirrors host vectors. Call it once, where there is a GPU.
PetscErrorCode InstallGuard();

// Makes a stock CUDA matrix mirror host vectors, unless -slant_guard is false.
PetscErrorCode Guard(Mat A);

} // namespace slant
