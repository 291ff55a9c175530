// Minimises an Objective by TAO's Newton trust region. All functions are collective.
#pragma once

#include "objective.hpp"
#include "progress.hpp"

#include <petsctao.h>

struct Minimum {
  PetscReal objective = 0;
  PetscReal gap = 0; // the most by which it can exceed the true one
  PetscInt64 newton_iterations = 0, cg_iterations = 0;

  // A bound.
  PetscReal relative_error() const { return gap < objective ? gap / (objective - gap) : INFINITY; }

  Minimum &operator+=(const Minimum &other) {
    objective += other.objective, gap += other.gap;
    newton_iterations += other.newton_iterations, cg_iterations += other.cg_iterations;
    return *this;
  }
};

class Newton {
public:
  // A solve ends once the objective is proved to be within `rtol` of its minimum, relatively.
  Newton(Objective &objective, PetscReal rtol, Progress &progress)
      : objective_(objective), rtol_(rtol), progress_(progress) {}
  // Solutions go to `w`. The objective's values are at most about `scale`.
  PetscErrorCode SetUp(Vec w, PetscReal scale);

  // Starts from zero. A failure is an error that names its `subject`.
  PetscErrorCode Minimise(const std::string &subject, Minimum *minimum);

private:
  PetscErrorCode SetCallbacks(Vec w);
  PetscErrorCode TestConvergence();

  Objective &objective_;
  PetscReal rtol_;
  Progress &progress_;
  OwnedMat hessian_;
  Owned<Tao, TaoDestroy> tao_;

  PetscReal first_gap_ = 0;
  // The last iterate that lowered the objective or the gradient beyond doubt.
  struct Milestone {
    PetscInt iteration = 0;
    PetscReal objective = PETSC_MAX_REAL, gradient_norm = PETSC_MAX_REAL;
  } milestone_;
};
