#pragma once

#include "glue/petsc.hpp"

namespace slant {

PetscErrorCode RegisterBicgstab();

} // namespace slant
