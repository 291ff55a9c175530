// Implicit steps in pseudo-time, towards the steady state.
#pragma once

#include "scheme.hpp"

struct MarchOptions {
  PetscReal cfl = 5, cfl_growth = 1.2, cfl_max = 1e4;
  PetscReal rtol = 1e-8; // 0 takes all the steps
  PetscInt max_steps = 5000;
  PetscInt preconditioner_lag = 1;
};

struct MarchReport {
  PetscInt steps = 0, retries = 0, iterations = 0;
  PetscReal first_norm = 0, norm = 0; // the first is the free stream's
  PetscReal cfl = 0;                  // for the next step
  bool has_converged = false;
  double residual_time = 0, jacobian_time = 0, pc_setup_time = 0, solve_time = 0; // seconds
};

// Collective. Prints a line for each step, and leaves a physical state, which is that of the scheme's last residual.
// Running out of steps is no error.
PetscErrorCode March(const MarchOptions &options, Scheme *scheme, Vec state, MarchReport *report);
