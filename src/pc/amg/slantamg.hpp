#pragma once

#include "glue/petsc.hpp"
#include "pc/amg/settings.hpp"

namespace slant {

PetscErrorCode RegisterSlantAmg();
// The preconditioner may be null.
PhaseLog<amg::Phase> LogOfPhases(const Executor &exec, PC pc);

} // namespace slant
