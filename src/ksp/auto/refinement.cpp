#include "ksp/auto/refinement.hpp"

namespace slant::automatic {
namespace {

// A singular system's huge x would excuse any residual as rounding. So that never counts above the first share of b,
// with all rows scaled to one size, and above the second only once a further pass has confirmed x.
constexpr Real kHighestRoundingError = 1e-3, kDoubtfulRoundingError = 1e-9;
// The second for the rows as they are, if the matrix is singular for certain. Scaling hides errors in the large ones.
constexpr Real kDoubtfulPlainError = 1e-6;
constexpr Real kMostConfirmingChange = 1e-2, kGainOfConfirmation = 1e-3;
// The first limit, for the errors of an operator that is only known by its products.
constexpr Real kHighestNoise = 1e-1;
// A pass that ends badly after gaining so much has met its own rounding errors, and another can go on from there.
constexpr Real kGainOfGoodPass = 1e-6;
// A program's own test was misled if the weighted residual is so many times the norm that it saw, and the tolerance.
constexpr Real kLeewayOfOwnTest = 100;
// Finite differences give a null vector no more exactly, relative to the rows.
constexpr Real kNullImage = 1e-6;
// The shares of the bound on its rounding errors up to which an entry of a residual is dropped. One that is left just
// under the bound, and is not corrected, may be pushed over it by the rounding of x + d.
constexpr Real kKeepsRounding = 0, kToCorrect = 0.5, kToJudge = 1;
// The share that is added to confirm x.
constexpr Real kToConfirm = 0.1;

const NullBasis kNoBasis{false, {}}, kConstants{true, {}};

} // namespace

Refinement::Refinement(Place &place)
    : place_(place), exec_(place.executor()), rows_(place.rows()), b_(exec_, rows_), x_(exec_, rows_), r_(exec_, rows_),
      d_(exec_, rows_), passes_(place) {}

PetscErrorCode Refinement::Solve(const Problem &problem, Tactics &tactics, Referee &referee, Outcome *outcome) {
  PetscFunctionBegin;
  problem_ = &problem, tactics_ = &tactics, referee_ = &referee;
  outcome_ = {};
  PetscCall(FindNullSpace());
  PetscCall(Begin());
  bool is_over = outcome_.reason != KSP_CONVERGED_ITERATING;
  if (!is_over) outcome_.reason = KSP_DIVERGED_PC_FAILED;
  while (!is_over) {
    std::optional<Attempt> attempt;
    PetscCall(tactics.Next({referee.iterations_left(), digits_between(quality_.left.weighted, tolerance_)}, &attempt));
    if (!attempt) break;
    outcome_.method = attempt->choice.method, outcome_.kind = attempt->choice.kind;
    PetscCall(Improve(*attempt, &is_over));
  }
  outcome_.norm = quality_.norms.plain;
  *outcome = outcome_;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A program that has pinned an unknown may still declare the null space. One product, with a vector of it, tells.
PetscErrorCode Refinement::FindNullSpace() {
  const NullBasis &declared = problem_->null_space;
  const bool has_constants = problem_->matrix && problem_->matrix->traits().annihilates_constants;
  Ranks &ranks = place_.leaders();
  Real norm;

  PetscFunctionBegin;
  null_space_ = !declared.is_empty() ? &declared : has_constants ? &kConstants : &kNoBasis;
  projects_ = projects_ && !declared.is_empty();
  if (declared.is_empty() || !problem_->matrix || (has_constants && declared.vectors.empty()))
    PetscFunctionReturn(PETSC_SUCCESS);
  SlantCall(for (Buffer<Scalar> *v : {&d_, &r_}) fill_with_noise(exec_, rows_, place_.group().first_row(), v->data()));
  SlantCall(norm = remove(declared, r_); multiply_by_identity(exec_, rows_, {r_.data(), d_.data(), d_.data(), -1}));
  PetscCall(problem_->multiply({d_.data(), nullptr, r_.data()}));
  SlantCall(if (norms_of(exec_, ranks, rows_, {problem_->row_size()}, r_.data()).scaled > kNullImage * norm)
                null_space_ = &kNoBasis);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Sets a reason if the solve is over before any pass.
PetscErrorCode Refinement::Begin() {
  const Traits *const traits = problem_->matrix ? &problem_->matrix->traits() : nullptr;
  const bool is_declared = null_space_ == &problem_->null_space;
  const auto weigh = [&](const Buffer<Scalar> &b) {
    reference_ = weigh_rows(exec_, place_.leaders(), rows_, problem_->row_size(), b.data());
  };

  PetscFunctionBegin;
  is_x_zero_ = problem_->is_guess_zero, is_first_pass_ = true, was_misled_ = has_tested_range_ = false;
  if (is_hermitian() && is_declared) SlantCall(remove(*null_space_, b_));
  SlantCall(weigh(b_));
  if (!is_x_zero_) {
    PetscCall(Measure(x_, false, kKeepsRounding, &quality_));
    is_x_zero_ = referee_->is_far_off(quality_.norms.plain, reference_.norms.plain);
  }
  if (is_x_zero_) {
    SlantCall(exec_.zero(x_.data(), x_.bytes()));
    PetscCall(Measure(x_, true, kKeepsRounding, &quality_));
  }
  if (reference_.norms.plain == 0) SlantCall(weigh(r_));
  PetscCall(referee_->Begin(quality_.norms.plain));
  tolerance_ = referee_->tolerance(reference_.norms.plain);

  outcome_.reason = referee_->verdict();
  if (outcome_.reason > 0 && referee_->has_default_test() && !is_exempt(outcome_.reason)) {
    PetscCall(Measure(x_, is_x_zero_, kToJudge, &quality_));
    was_misled_ = !is_sound(), is_first_pass_ = false;
    if (was_misled_) outcome_.reason = referee_->iterations_left() > 0 ? KSP_CONVERGED_ITERATING : KSP_DIVERGED_ITS;
  }
  if (outcome_.reason) PetscFunctionReturn(PETSC_SUCCESS);
  Real outside_range = 0;
  if (is_hermitian() && null_space_ == &kConstants && referee_->has_default_test())
    SlantCall(outside_range = remove(kConstants, r_));
  if (!std::isfinite(quality_.norms.plain) || (traits && !traits->is_finite)) outcome_.reason = KSP_DIVERGED_NANORINF;
  else if (quality_.norms.plain == 0) outcome_.reason = KSP_CONVERGED_ATOL;
  else if (outside_range > most_outside_range()) outcome_.reason = KSP_DIVERGED_BREAKDOWN;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// One pass. It leaves the reason that the solve has if no other follows. As in tgmres, a residual that is only rounding
// or noise counts as a happy breakdown.
PetscErrorCode Refinement::Improve(const Attempt &attempt, bool *is_over) {
  const Norms before = quality_.left;
  const bool has_kept_to_range = keeps_to_range();
  Ending ending;
  bool is_trusted;

  PetscFunctionBegin;
  PetscCall(RunPass(attempt, &ending));
  PetscCall(KeepIfBetter(ending.reason, &is_trusted));
  const KSPConvergedReason verdict = referee_->verdict();
  const bool is_default = referee_->has_default_test(), has_claimed = ending.reason > 0;
  const bool has_stalled = !is_first_pass_ && !(quality_.left.weighted <= before.weighted / 2);
  const bool is_noise =
      !problem_->matrix && has_claimed && has_stalled && quality_.norms.plain <= kHighestNoise * reference_.norms.plain;
  was_misled_ = was_misled_ || has_claimed, is_first_pass_ = false;

  *is_over = true;
  if (is_trusted) outcome_.reason = ending.reason;
  else if (is_default && is_sound() && quality_.norms.plain <= tolerance_)
    outcome_.reason = is_of_tolerance(verdict) ? verdict : KSP_CONVERGED_RTOL;
  else if (is_default && (is_sound() || is_noise)) outcome_.reason = KSP_CONVERGED_HAPPY_BREAKDOWN;
  else if (verdict < 0 && !(is_default && verdict == KSP_DIVERGED_DTOL)) outcome_.reason = verdict;
  else if (referee_->iterations_left() <= 0) outcome_.reason = KSP_DIVERGED_ITS;
  else *is_over = false;
  if (*is_over && outcome_.reason > 0 && !is_trusted && is_sound() && quality_.norms.weighted > tolerance_)
    PetscCall(Confirm(attempt));
  if (*is_over) PetscFunctionReturn(PETSC_SUCCESS);

  outcome_.reason = has_claimed ? KSP_DIVERGED_BREAKDOWN : ending.reason;
  const bool has_gained = quality_.left.weighted <= kGainOfGoodPass * before.weighted ||
                          quality_.left.scaled < kGainOfGoodPass * before.scaled;
  if (has_claimed ? !has_stalled : has_gained) PetscFunctionReturn(PETSC_SUCCESS);
  if (keeps_to_range() && !has_kept_to_range) PetscFunctionReturn(PETSC_SUCCESS);
  if (null_space_ == &kConstants && !is_hermitian() && !std::exchange(has_tested_range_, true))
    PetscCall(RefuseIfInconsistent(attempt, is_over));
  if (*is_over) PetscFunctionReturn(PETSC_SUCCESS);
  const bool may_be_inconsistent = null_space_ == &problem_->null_space && !is_hermitian();
  if (!may_be_inconsistent || std::exchange(projects_, true)) PetscFunctionReturn(tactics_->GiveUp(ending.failure));
  PetscCall(Measure(x_, is_x_zero_, kToJudge, &quality_));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Turns r, as it was judged, into what a pass corrects. Rounding errors, or the lack of some, leave a part of it
// outside the range, on which CG would diverge.
PetscErrorCode Refinement::PrepareResidual(Norms *norms) {
  Quality corrected = quality_;

  PetscFunctionBegin;
  if (quality_.left.weighted < quality_.norms.weighted / 2) PetscCall(Measure(x_, is_x_zero_, kToCorrect, &corrected));
  *norms = corrected.left;
  if (!keeps_to_range()) PetscFunctionReturn(PETSC_SUCCESS);
  SlantCall(null_space_->remove_by_size(exec_, place_.leaders(), rows_, problem_->row_size(), r_.data()));
  SlantCall(remove(*null_space_, r_); *norms = norms_of(exec_, place_.leaders(), rows_, reference_.weights, r_.data()));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The first pass reports the plain residual, as monitors expect.
PetscErrorCode Refinement::RunPass(const Attempt &attempt, Ending *ending) {
  Norms norms;

  PetscFunctionBegin;
  PetscCall(PrepareResidual(&norms));
  PetscCall(passes_.Run({*problem_, attempt, *referee_, r_.data(), d_.data(), norms, !is_first_pass_,
                         projects_ || keeps_to_range() ? null_space_ : nullptr, tolerance_,
                         was_misled_ && referee_->has_default_test(), knows_range() && is_first_pass_},
                        ending));
  SlantCall(remove(*null_space_, d_), remove(*null_space_, d_)); // the rounding errors of a huge part are a part too
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Where rows differ greatly in size, a far better x can have a larger residual, so the scaled one counts too.
PetscErrorCode Refinement::KeepIfBetter(KSPConvergedReason ending, bool *is_trusted) {
  Quality trial{};

  PetscFunctionBegin;
  *is_trusted = ending > 0 && is_exempt(ending);
  if (!is_x_zero_) SlantCall(multiply_by_identity(exec_, rows_, {d_.data(), x_.data(), d_.data()}));
  if (*is_trusted) trial.norms.plain = referee_->norm();
  else PetscCall(Measure(d_, false, kToJudge, &trial));
  if (ending > 0 && !*is_trusted && !referee_->has_default_test())
    *is_trusted = !problem_->matrix || trial.left.weighted <= kLeewayOfOwnTest * std::max(tolerance_, referee_->norm());
  if (*is_trusted || trial.left.weighted < quality_.left.weighted ||
      trial.left.scaled < kGainOfGoodPass * quality_.left.scaled) {
    std::swap(x_, d_);
    is_x_zero_ = false, quality_ = trial;
  } else {
    PetscCall(Measure(x_, is_x_zero_, kToJudge, &quality_));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The correction for a residual of rounding errors estimates the error of x: Wilkinson, Rounding Errors in Algebraic
// Processes, 1963. Random errors have little part along any one vector, so aligned ones join them. If the matrix is
// singular beyond its known null space, the correction is then as large as x, or cannot be found.
PetscErrorCode Refinement::Confirm(const Attempt &attempt) {
  const auto norms = [&](RowWeights weights, const Buffer<Scalar> &v) {
    return norms_of(exec_, place_.leaders(), rows_, weights, v.data());
  };
  const bool is_doubtful = quality_.norms.scaled > kDoubtfulRoundingError * reference_.norms.scaled ||
                           (problem_->matrix->traits().annihilates_constants &&
                            quality_.norms.plain > kDoubtfulPlainError * reference_.norms.plain);
  const Quality of_answer = quality_;
  Ending ending;
  Real change, size;

  PetscFunctionBegin;
  if (!is_doubtful) PetscFunctionReturn(PETSC_SUCCESS);
  if (referee_->iterations_left() <= 0) {
    outcome_.reason = KSP_DIVERGED_ITS;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(problem_->multiply({x_.data(), b_.data(), r_.data(), -1}));
  SlantCall(add_aligned_errors(exec_, problem_->matrix->share().corner, kToConfirm, b_.data(), x_.data(), r_.data()));
  const bool did_project = std::exchange(projects_, !is_hermitian() && !null_space_->is_empty());
  if (projects_) SlantCall(remove(*null_space_, r_));
  SlantCall(quality_.left = quality_.norms = norms(reference_.weights, r_));
  PetscCall(RunPass(attempt, &ending));
  SlantCall(change = norms({}, d_).plain; size = norms({}, x_).plain);
  const bool is_found = ending.reason > 0 || referee_->norm() <= kGainOfConfirmation * quality_.norms.weighted;
  if (!is_found || !(change <= kMostConfirmingChange * size))
    outcome_.reason = referee_->iterations_left() > 0 ? KSP_DIVERGED_BREAKDOWN : KSP_DIVERGED_ITS;
  projects_ = did_project, quality_ = of_answer;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// For constants that only a matrix that is not Hermitian annihilates. A pass that leaves them out ends with a residual
// c + e, where c is constant. If b is in the range, w' c = -w' e for the left null vector w. With a diagonal of one
// sign, w is taken to have one too, and then |c| <= sqrt(n) |e|. It leaves x as it is.
PetscErrorCode Refinement::RefuseIfInconsistent(const Attempt &attempt, bool *is_over) {
  const Traits &traits = problem_->matrix->traits();
  Ending ending;
  Quality trial;
  Real constant, rest;

  PetscFunctionBegin;
  if (!referee_->has_default_test() || traits.constraints() > 0) PetscFunctionReturn(PETSC_SUCCESS);
  projects_ = true;
  PetscCall(Measure(x_, is_x_zero_, kToJudge, &quality_));
  PetscCall(RunPass(attempt, &ending));
  projects_ = false;
  SlantCall(multiply_by_identity(exec_, rows_, {d_.data(), x_.data(), d_.data()}));
  PetscCall(Measure(d_, false, kKeepsRounding, &trial));
  SlantCall(constant = remove(kConstants, r_); rest = norms_of(exec_, place_.leaders(), rows_, {}, r_.data()).plain);
  PetscCall(Measure(x_, is_x_zero_, kToJudge, &quality_));
  const bool is_inconsistent = constant > std::max(most_outside_range(), std::sqrt(Real(traits.rows)) * rest);
  *is_over = is_inconsistent || referee_->iterations_left() <= 0;
  if (*is_over) outcome_.reason = is_inconsistent ? KSP_DIVERGED_BREAKDOWN : KSP_DIVERGED_ITS;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Of b, before it is refused.
Real Refinement::most_outside_range() const {
  return std::max<Real>(tolerance_, PETSC_SQRT_MACHINE_EPSILON * reference_.norms.plain);
}

// Leaves the residual in r.
PetscErrorCode Refinement::Measure(const Buffer<Scalar> &x, bool is_zero, Real dropped_share, Quality *quality) {
  const auto norms = [&] { return norms_of(exec_, place_.leaders(), rows_, reference_.weights, r_.data()); };

  PetscFunctionBegin;
  if (!is_zero) PetscCall(problem_->multiply({x.data(), b_.data(), r_.data(), -1}));
  else SlantCall(exec_.copy(r_.data(), b_.data(), b_.bytes()));
  if (projects_) SlantCall(remove(*null_space_, r_));
  SlantCall(quality->left = quality->norms = norms());
  if (dropped_share > 0 && problem_->matrix && quality->norms.weighted > tolerance_ &&
      quality->norms.scaled <= kHighestRoundingError * reference_.norms.scaled)
    SlantCall(
        drop_rounding_errors(exec_, problem_->matrix->share().corner, dropped_share, b_.data(), x.data(), r_.data());
        quality->left = norms());
  PetscFunctionReturn(PETSC_SUCCESS);
}

// From any check of the true residual.
bool Refinement::is_exempt(KSPConvergedReason verdict) const {
  return !problem_->is_linear || verdict == KSP_CONVERGED_ITS;
}

PetscErrorCode Refinement::GetIterate(const Scalar **x) {
  PetscFunctionBegin;
  *x = x_.data();
  if (!passes_.is_running()) PetscFunctionReturn(PETSC_SUCCESS);
  if (iterate_.size() < rows_) SlantCall(iterate_ = {exec_, rows_});
  SlantCall(multiply_by_identity(exec_, rows_, {d_.data(), x_.data(), iterate_.data()}));
  PetscCall(passes_.Complete(iterate_.data()));
  *x = iterate_.data();
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant::automatic
