// DMDA's multilinear interpolation, written straight into CSR arrays. Stock PETSc inserts it row by row, which is much
// of multigrid's setup.
#pragma once

#include "glue/petsc.hpp"

namespace slant {

// Gives null unless both grids lie on one rank and the coarse one interpolates multilinearly to the fine one.
PetscErrorCode CreateMultilinearInterpolation(DM coarse, DM fine, MatType type, Mat *interpolation);

} // namespace slant
