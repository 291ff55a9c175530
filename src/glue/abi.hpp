// Refuses a PETSc other than the one that Slant was built with.
#pragma once

#include "glue/petsc.hpp"

namespace slant {

// Touches no PETSc struct, since their layout is what may differ. Call it without PetscCall(), which may touch one.
// An optimised Slant serves a debug PETSc too: only struct _p_Vec differs there, and Slant does not look inside it.
PetscErrorCode CheckRunningPetsc();

} // namespace slant
