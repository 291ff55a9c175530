// MatMatMult() and MatTransposeMatMult() of a Slant matrix with a dense one.
#pragma once

#include "glue/petsc.hpp"

namespace slant {

// Both are safe to repeat. PETSc replaces what the first composes when it binds a matrix.
PetscErrorCode ComposeDenseProduct(Mat A);
// The parallel product stays PETSc's, which calls the sequential one for the diagonal block.
PetscErrorCode ComposeParallelDenseProduct(Mat A);

} // namespace slant
