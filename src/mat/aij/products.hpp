// The wrapped operations that take vectors, and the packed copies that they bring up to date.
#pragma once

#include "mat/aij/decoration.hpp"

namespace slant {

// Safe to repeat. PETSc replaces these operations when it binds, duplicates or factors a matrix.
PetscErrorCode WrapVectorOperations(Mat A, Decoration &decoration);

// Wraps the ways to change a sequential Slant matrix's values that its state does not show. Safe to repeat, and cheap.
PetscErrorCode WatchValues(Mat A, Decoration &decoration);

// Whether it is an assembled sequential AIJ matrix, Slant's or not, whose product nobody has replaced.
PetscErrorCode MultipliesByItsEntries(Mat A, bool *does);
// The same for a parallel one.
PetscErrorCode MultipliesByItsBlocks(Mat A, bool *does);

// Decorates the blocks of a parallel matrix, which PETSc may have replaced. Does nothing to a sequential one.
PetscErrorCode PrepareBlocks(Mat A, Decoration &decoration);

// The packed copy of op(A) for a sequential matrix, up to date, or null if the matrix's own product must serve.
PetscErrorCode GetPackedCopy(Mat A, Operation operation, const PackedCache **cache);

// The decoration of the sequential matrix that holds A's packed copy, with that copy up to date.
PetscErrorCode GetPackedBlock(Mat A, Decoration **block);

} // namespace slant
