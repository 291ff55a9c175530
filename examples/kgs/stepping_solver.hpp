// A solver for one system per time step, which starts from a polynomial through the latest solutions.
#pragma once

#include "owned.hpp"

#include <string>
#include <vector>

class SteppingSolver {
public:
  // The polynomial goes through up to `history` solutions. The preconditioner is that of A as it is now, unless it is
  // the whole solver or -ksp_reuse_preconditioner is false. Options with `prefix` also override the tolerance.
  PetscErrorCode Create(const char *unknown, const char *prefix, Mat A, PetscInt history, PetscReal tolerance);

  // The solution is the solver's own vector, and lasts until the next solve.
  PetscErrorCode Solve(PetscInt step, Vec b, Vec *x);

  KSP ksp() const { return ksp_; }
  double mean_iterations() const { return double(iterations_) / double(solves_); }

private:
  PetscErrorCode Extrapolate();
  PetscErrorCode Verify(const char *subject, Vec b, Vec x);

  std::string unknown_;
  OwnedKSP ksp_;
  std::vector<OwnedVec> solutions_; // newest first
  OwnedVec residual_;
  PetscInt history_ = 0, known_ = 0;
  PetscInt64 solves_ = 0, iterations_ = 0;
};
