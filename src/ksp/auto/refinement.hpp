// The automatic solver's outer loop, on the leaders. It is iterative refinement: each *pass* solves A d = r from zero
// by a Krylov method, and x + d is kept if its true residual is smaller. So a solve can go on from its best x with
// another method, and ends only with an answer that is sound, as soundness.hpp defines it.
#pragma once

#include "ksp/auto/null_basis.hpp"
#include "ksp/auto/place.hpp"
#include "ksp/auto/referee.hpp"
#include "ksp/auto/soundness.hpp"
#include "ksp/auto/tactics.hpp"
#include "ksp/krylov.hpp"

namespace slant::automatic {

struct Problem {
  Multiplication multiply;
  const Analysis *matrix; // null if the operator is not its entries
  const Real *row_size;   // null if they are unknown
  bool is_linear;         // enough for a residual to confirm anything, which finite differences are not
  const NullBasis &null_space;
  bool is_guess_zero;
  Count restart;
};

class Refinement {
public:
  // It throws.
  explicit Refinement(Place &place);

  // The caller fills these before a solve: the second only for a guess.
  Scalar *rhs() { return b_.data(); }
  Scalar *solution() { return x_.data(); }

  PetscErrorCode Solve(const Problem &problem, Tactics &tactics, Referee &referee, Outcome *outcome);
  // Within a monitor or a test. It lasts until the next call.
  PetscErrorCode GetIterate(const Scalar **x);

private:
  struct Quality {
    Norms norms; // of the residual
    Norms left;  // of the same without its rounding errors, which is how it is kept
  };
  // What the convergence test of a pass needs.
  struct Pass {
    KSP ksp;
    Patience patience;
    PetscReal unit, goal; // its norms are multiplied by the first; a verdict above the second is ignored
    bool is_exhausted = false;
  };

  PetscErrorCode Begin();
  PetscErrorCode Improve(const Attempt &attempt, bool *is_over);
  PetscErrorCode RunPass(const Attempt &attempt);
  PetscErrorCode WeighRows(ArraySystem *system);
  PetscErrorCode GetMethod(const Attempt &attempt, KSP *ksp);
  PetscErrorCode Test(PetscInt iteration, PetscReal norm, KSPConvergedReason *reason);
  PetscErrorCode Measure(const Buffer<Scalar> &x, bool is_zero, bool drops_rounding, Quality *quality);
  Failure FailureOf(const Choice &choice) const;
  bool IsTrusted(KSPConvergedReason verdict) const;
  bool IsSound() const { return quality_.left.weighted <= referee_->tolerance(); }
  KSPConvergedReason ReasonForSound(KSPConvergedReason verdict) const;

  Place &place_;
  Executor exec_;
  Count rows_;
  Buffer<Scalar> b_, x_, r_, d_;
  Buffer<Scalar> iterate_, weights_, unweights_; // made on demand
  Method method_ = Method::Auto;
  OwnedKsp ksp_; // of that method

  // Of the solve under way.
  const Problem *problem_ = nullptr;
  Tactics *tactics_ = nullptr;
  Referee *referee_ = nullptr;
  Outcome outcome_;
  Reference reference_{};
  Quality quality_{}; // of x
  std::optional<Pass> pass_;
  Progress progress_;
  bool is_x_zero_ = false, is_first_pass_ = false, was_misled_ = false;
};

} // namespace slant::automatic
