// PETSc does not export the operations of its types, so they are taken from an empty matrix.
#pragma once

#include "glue/petsc.hpp"

#include <petsc/private/matimpl.h>

namespace slant {

// One that Slant has not touched, on this rank alone.
PetscErrorCode CreateEmptyStock(MatType type, OwnedMat *empty);

PetscErrorCode GetStockOperations(MatType type, const _MatOps **operations);

} // namespace slant
