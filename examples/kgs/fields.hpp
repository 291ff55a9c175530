// Setting the fields from a case, comparing them with it, and writing them.
#pragma once

#include "state.hpp"

// Sets psi and phi, and the rise to dt * phi_t.
PetscErrorCode SetInitialData(State &state);

// The largest differences from the exact solution.
PetscErrorCode MeasureErrors(const State &state, PetscReal *psi_error, PetscReal *phi_error);

PetscErrorCode WriteFields(const State &state, const std::string &path);
