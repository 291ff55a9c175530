#pragma once

#include "glue/petsc.hpp"

namespace slant::automatic {

PetscErrorCode RegisterKsp();

} // namespace slant::automatic
