// Counts the iterations of the program's KSP, and calls its monitors and its convergence test. Those are collective, so
// the leaders tell the other ranks of each step.
#pragma once

#include "ksp/auto/group.hpp"
#include "ksp/auto/ladder.hpp"

#include <petsc/private/kspimpl.h>

namespace slant::automatic {

struct Outcome {
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  PetscReal norm = 0;
  Method method = Method::Auto;
  Kind kind = Kind::Auto;
};

inline bool is_of_tolerance(KSPConvergedReason reason) {
  return reason == KSP_CONVERGED_RTOL || reason == KSP_CONVERGED_ATOL;
}

class Referee {
public:
  explicit Referee(KSP ksp) : ksp_(ksp) {}

  // A solve that moves to another place goes on with the same referee.
  void attend(const Group &group) { group_ = &group; }

  // For the leaders. The first is ignored after the solve has moved.
  PetscErrorCode Begin(PetscReal norm);
  PetscErrorCode Step(PetscReal norm);
  // For every rank. On the others, it takes the leader's steps until that ends them, and receives its outcome.
  PetscErrorCode End(Outcome *outcome);

  // The test's, at the last step.
  KSPConvergedReason verdict() const { return ksp_->reason; }
  bool has_default_test() const { return ksp_->converged == KSPConvergedDefault; }
  // And not a fixed number of iterations.
  bool wants_convergence() const { return ksp_->converged != KSPConvergedSkip; }
  PetscReal norm() const { return ksp_->rnorm; }
  // That of a program's own test can only be guessed, from the norm of b.
  PetscReal tolerance(PetscReal norm) const {
    return has_default_test() ? ksp_->ttol : std::max(ksp_->rtol * norm, ksp_->abstol);
  }
  // Whether the test would take a guess with that residual for divergence, before any iteration.
  bool is_far_off(PetscReal residual, PetscReal rhs) const {
    return has_default_test() && rhs > 0 && residual >= ksp_->divtol * rhs;
  }
  // Whether a monitor or the test has raised an error.
  bool has_failed() const { return has_failed_; }
  PetscInt most_iterations() const { return ksp_->max_it; }
  Count iterations_left() const { return ksp_->max_it - ksp_->its; }

private:
  PetscErrorCode Judge(PetscReal norm);

  KSP ksp_;
  const Group *group_ = nullptr;
  bool has_begun_ = false, has_failed_ = false;
};

} // namespace slant::automatic
