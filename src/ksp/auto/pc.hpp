// PCSLANT, which holds the automatic solver. PETSc sets up a KSP's preconditioner, and not the KSP, for new values, and
// lets a program lag that.
#pragma once

#include "glue/petsc.hpp"

namespace slant::automatic {

class Solver;

PetscErrorCode RegisterPc();
// Null for a preconditioner of another type.
Solver *SolverIn(PC pc);

} // namespace slant::automatic
