// Tries stock PETSc's solvers and Slant's on one system.
#pragma once

#include <petscmat.h>

// Ranks them by their time to a true residual of -ksp_rtol, and prints the options of the first, whose solution is
// left in x. It fails if none converges.
PetscErrorCode CompareSolvers(const char *name, Mat A, Vec b, Vec x);
