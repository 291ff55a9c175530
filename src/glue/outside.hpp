// The entries of a parallel matrix that lie outside this rank's diagonal block.
#pragma once

#include "distributed/entries.hpp"
#include "glue/petsc.hpp"

namespace slant {

// Its stream must be in order with PETSc's. It is collective unless A is an AIJ matrix.
PetscErrorCode GetOutsideEntries(const Executor &exec, Mat A, Entries *entries);

} // namespace slant
