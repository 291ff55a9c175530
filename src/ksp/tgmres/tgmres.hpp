#pragma once

#include "glue/petsc.hpp"

namespace slant {

PetscErrorCode RegisterTgmres();

} // namespace slant
