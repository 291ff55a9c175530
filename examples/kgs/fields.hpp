// Setting the fields from a case, comparing them with it, and writing them.
#pragma once

#include "state.hpp"

// Shares out the grid of the state's settings, and makes vectors of the state's type.
PetscErrorCode CreateFields(State &state);

PetscErrorCode SetInitialData(State &state);

enum class Part { Density, Real, Imaginary };
// `field` is like phi.
PetscErrorCode ExtractPsi(const State &state, Part part, Vec field);

// The largest differences from the exact solution.
PetscErrorCode MeasureErrors(const State &state, PetscReal *psi_error, PetscReal *phi_error);

PetscErrorCode WriteFields(const State &state, const std::string &path);
