// Puts a decoration on a matrix, and keeps it there through assembly, duplication, binding and factorization.
#pragma once

#include "mat/aij/decoration.hpp"

namespace slant {

// A must be an AIJ matrix. Cheap when nothing changes.
PetscErrorCode Decorate(Mat A, const Storage &storage);

// Turns a Slant matrix, assembled or not, into one of another type.
PetscErrorCode ChangeStorageType(Mat A, const Storage &storage);

// Whether it has one of Slant's types, or is guarded.
bool IsDecorated(Mat A);

// The decoration of a matrix that has one of Slant's types; otherwise null.
PetscErrorCode GetStorage(Mat A, Decoration **decoration);

// Names a new matrix <stock name><type name> until it is first assembled or preallocated for COO. Under the stock name,
// MatSetType() could not replace it with a stock matrix.
PetscErrorCode SetAlias(Mat A);

} // namespace slant
