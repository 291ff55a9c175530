// MatSetType() does nothing to an AIJ matrix that is asked to be one. A Slant matrix goes by several names, and PETSc
// empties it for all but the one that it bears. So its contents are set aside then, and come back if the new type is
// AIJ.
#pragma once

#include "glue/petsc.hpp"

namespace slant {

// Extends the constructors of the AIJ types. Call it once.
PetscErrorCode SurviveRetyping();

// Safe to repeat.
void WrapDestroy(Mat A);

} // namespace slant
