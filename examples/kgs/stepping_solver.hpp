// A solver for one system per time step, which starts from a polynomial through the latest solutions.
#pragma once

#include "owned.hpp"

#include <algorithm>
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
  double mean_iterations() const { return double(work_.iterations) / double(work_.solves); }

  // What a checkpoint keeps: the counts, and the solutions that the next guess is made of, from the newest on.
  struct Work {
    PetscInt64 solves = 0, iterations = 0;
  };
  Work work() const { return work_; }
  PetscInt known() const { return known_; }
  Vec solution(PetscInt age) const { return solutions_[age]; }
  // The caller then sets known() solutions, which may be fewer than it has.
  void Resume(Work work, PetscInt solutions) {
    work_ = work;
    known_ = std::min(solutions, history_);
  }

private:
  PetscErrorCode Extrapolate();
  PetscErrorCode Verify(const char *subject, Vec b, Vec x);

  std::string unknown_;
  OwnedKSP ksp_;
  std::vector<OwnedVec> solutions_; // newest first
  OwnedVec residual_;
  PetscInt history_ = 0, known_ = 0;
  Work work_;
};
