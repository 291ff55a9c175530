// The automatic solver's outer loop, on the leaders. It is iterative refinement: after each pass, x + d is kept if its
// true residual is smaller. So a solve can go on from its best x with another method, and ends only with an answer
// that is sound, as soundness.hpp defines it.
#pragma once

#include "ksp/auto/passes.hpp"

namespace slant::automatic {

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
    Norms left;  // of the same without its rounding errors
  };

  PetscErrorCode FindNullSpace();
  PetscErrorCode Begin();
  PetscErrorCode Improve(const Attempt &attempt, bool *is_over);
  PetscErrorCode PrepareResidual(Norms *norms);
  PetscErrorCode RunPass(const Attempt &attempt, Ending *ending);
  PetscErrorCode KeepIfBetter(KSPConvergedReason ending, bool *is_trusted);
  PetscErrorCode Confirm(const Attempt &attempt);
  PetscErrorCode RefuseIfInconsistent(const Attempt &attempt, bool *is_over);
  PetscErrorCode Measure(const Buffer<Scalar> &x, bool is_zero, Real dropped_share, Quality *quality);
  bool is_exempt(KSPConvergedReason verdict) const;
  bool is_hermitian() const { return problem_->matrix && problem_->matrix->traits().is_hermitian; }
  bool knows_range() const { return is_hermitian() && !null_space_->is_empty(); }
  // The first pass saves that work, which it needs only if it comes down to its rounding errors.
  bool keeps_to_range() const { return knows_range() && !is_first_pass_; }
  Real most_outside_range() const;
  bool is_sound() const { return quality_.left.weighted <= tolerance_; }
  Real remove(const NullBasis &space, Buffer<Scalar> &from) {
    return space.remove(exec_, place_.leaders(), rows_, from.data());
  }

  Place &place_;
  Executor exec_;
  Count rows_;
  Buffer<Scalar> b_, x_, r_, d_;
  Buffer<Scalar> iterate_; // made on demand
  Passes passes_;
  // Whether the null space is left out of the residual, since some b has proved to lie outside the range.
  bool projects_ = false;

  // Of the solve under way.
  const Problem *problem_ = nullptr;
  Tactics *tactics_ = nullptr;
  Referee *referee_ = nullptr;
  const NullBasis *null_space_ = nullptr; // as declared, if that is true, or as found
  Outcome outcome_;
  Reference reference_{};
  Real tolerance_ = 0;
  Quality quality_{}; // of x
  bool is_x_zero_ = false, is_first_pass_ = false, was_misled_ = false, has_tested_range_ = false;
};

} // namespace slant::automatic
