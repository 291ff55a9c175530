// Wrappers for the stock operations that would give a decorated matrix stale values or the wrong kind of vector, or
// refuse what AIJ does.
#pragma once

#include "mat/aij/decoration.hpp"

namespace slant {

// For a sequential matrix. Safe to repeat.
PetscErrorCode WrapRetrieveValues(Mat A);

// For a parallel matrix on the GPU: its products with one on the host, such as a program's own prolongator.
PetscErrorCode ComposeMixedProducts(Mat A);

// Transposition and colouring, which work on the host even if the matrix is on the GPU.
void WrapHostDetours(Mat A, Decoration &decoration);

} // namespace slant
