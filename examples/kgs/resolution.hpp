// How well a grid and a step resolve the fields, judged by the phase that their waves lose.
#pragma once

#include "state.hpp"

// Typical of the fields at one time.
struct Scales {
  PetscReal wave_number;
  PetscReal psi_frequency, phi_frequency;
};
// phi_t is the state's rise over `interval`.
PetscErrorCode MeasureScales(const State &state, Mat laplacian, PetscReal interval, Scales *scales);

// The widest spacing at which the highest order keeps the error of such waves to half a percent.
PetscReal ChooseSpacing(const Settings &settings, PetscReal wave_number);

// The lowest order from 4 on, and the longest round step, that each keep the error at the end to half a percent.
inline constexpr PetscInt kLowestChosenOrder = 4;
PetscInt ChooseOrder(const Settings &settings, const Scales &scales);
PetscReal ChooseStep(const Settings &settings, const Scales &scales);

// Relative, in the 2-norm, at the end of a run whose fields kept those scales.
struct EstimatedError {
  PetscReal in_space, in_time;
};
EstimatedError EstimateError(const Settings &settings, const Scales &scales);
