#pragma once

#include "glue/petsc.hpp"

namespace slant {

PetscErrorCode RegisterLusgs();

} // namespace slant
