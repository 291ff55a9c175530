// Refuses a PETSc other than the one that Slant was built with.
#pragma once

#include "glue/petsc.hpp"

namespace slant {

// Touches no PETSc struct, since their layout is what may differ.
PetscErrorCode CheckRunningPetsc();

} // namespace slant
