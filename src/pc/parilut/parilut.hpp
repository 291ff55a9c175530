#pragma once

#include "glue/petsc.hpp"

namespace slant {

PetscErrorCode RegisterParilut();

} // namespace slant
