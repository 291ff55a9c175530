#pragma once

#include "glue/petsc.hpp"

namespace slant {

PetscErrorCode RegisterCg();

} // namespace slant
