// A solve that is judged by its true residual, whatever the solver claims.
#pragma once

#include <petscksp.h>

struct Solved {
  PetscInt iterations = 0, corrections = 0;
  double seconds = 0;                // without the checks
  PetscReal residual = 1;            // |b - A x| / |b|
  PetscReal scaled_residual = 1;     // the same with all rows scaled to one size
  bool is_at_rounding_floor = false; // the tolerance is met only if the rows' rounding errors are left out
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING; // of the last solve
  bool is_accurate = false;
};

// The solver's tolerance must hold for the true residual, and nearly so after all rows are scaled to one size: a few
// large rows, as those of a penalty, can make up all of |b|. Where a solver stops short of that, iterative refinement
// corrects x, within the solver's limit on iterations.
PetscErrorCode SolveAccurately(KSP ksp, Vec b, Vec x, Solved *solved);
