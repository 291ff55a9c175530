// The operations of PETSc's types. It does not export them, so they are taken from an empty matrix.
#pragma once

#include "glue/petsc.hpp"

#include <petsc/private/matimpl.h>

#include <array>

namespace slant {

// One that Slant has not touched, on this rank alone.
PetscErrorCode CreateEmptyStock(MatType type, OwnedMat *empty);

PetscErrorCode GetStockOperations(MatType type, const _MatOps **operations);

// Under which PETSc looks for the product of two types among a matrix's composed functions.
using ProductName = std::array<char, 128>;
PetscErrorCode NameProduct(MatType left, MatType right, ProductName *name);

} // namespace slant
