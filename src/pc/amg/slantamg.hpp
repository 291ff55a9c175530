#pragma once

#include "glue/petsc.hpp"

namespace slant {

PetscErrorCode RegisterSlantAmg();

} // namespace slant
