#include "ksp/auto/refinement.hpp"

#include <slant.h>

namespace slant::automatic {
namespace {

// A singular system's huge x would excuse any residual as rounding. So that counts only below this share of b.
constexpr PetscReal kHighestRoundingError = 1e-3;
// The same for the errors of an operator that is only known by its products.
constexpr PetscReal kHighestNoise = 1e-1;
// A pass that ends badly after gaining so much has met its own rounding errors, and another can go on from there.
constexpr PetscReal kGainOfGoodPass = 1e-6;

const NullBasis kConstants{true, {}};

bool IsOfTolerance(KSPConvergedReason reason) { return reason == KSP_CONVERGED_RTOL || reason == KSP_CONVERGED_ATOL; }

} // namespace

Refinement::Refinement(Place &place)
    : place_(place), exec_(place.executor()), rows_(place.rows()), b_(exec_, rows_), x_(exec_, rows_), r_(exec_, rows_),
      d_(exec_, rows_) {}

PetscErrorCode Refinement::Solve(const Problem &problem, Tactics &tactics, Referee &referee, Outcome *outcome) {
  PetscFunctionBegin;
  problem_ = &problem, tactics_ = &tactics, referee_ = &referee;
  pass_.reset();
  outcome_ = {};
  PetscCall(Begin());
  bool is_over = outcome_.reason != KSP_CONVERGED_ITERATING;
  if (!is_over) outcome_.reason = KSP_DIVERGED_PC_FAILED;
  while (!is_over) {
    std::optional<Attempt> attempt;
    PetscCall(tactics.Next({referee.iterations_left(), digits_between(quality_.left.weighted, referee.tolerance())},
                           &attempt));
    if (!attempt) break;
    outcome_.method = attempt->choice.method, outcome_.kind = attempt->choice.kind;
    PetscCall(Improve(*attempt, &is_over));
  }
  outcome_.norm = quality_.norms.plain;
  *outcome = outcome_;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Sets a reason if the solve is over before any pass.
PetscErrorCode Refinement::Begin() {
  const Traits *const traits = problem_->matrix ? &problem_->matrix->traits() : nullptr;
  const bool is_hermitian = traits && traits->is_hermitian;
  Ranks &ranks = place_.leaders();

  PetscFunctionBegin;
  is_x_zero_ = problem_->is_guess_zero, is_first_pass_ = true, was_misled_ = false;
  if (is_x_zero_) SlantCall(exec_.zero(x_.data(), x_.bytes()));
  if (is_hermitian) SlantCall(problem_->null_space.remove(exec_, ranks, rows_, b_.data()));
  SlantCall(reference_ = weigh_rows(exec_, ranks, rows_, problem_->row_size, b_.data()));
  PetscCall(Measure(x_, is_x_zero_, false, &quality_));
  if (reference_.norm == 0) SlantCall(reference_ = weigh_rows(exec_, ranks, rows_, problem_->row_size, r_.data()));
  PetscCall(referee_->Begin(quality_.norms.plain));

  outcome_.reason = referee_->verdict();
  if (outcome_.reason > 0 && !IsTrusted(outcome_.reason)) {
    PetscCall(Measure(x_, is_x_zero_, true, &quality_));
    was_misled_ = !IsSound(), is_first_pass_ = false;
    if (was_misled_) outcome_.reason = referee_->iterations_left() > 0 ? KSP_CONVERGED_ITERATING : KSP_DIVERGED_ITS;
  }
  if (outcome_.reason) PetscFunctionReturn(PETSC_SUCCESS);
  if (!std::isfinite(quality_.norms.plain) || (traits && !traits->is_finite)) outcome_.reason = KSP_DIVERGED_NANORINF;
  else if (quality_.norms.plain == 0) outcome_.reason = KSP_CONVERGED_ATOL;
  else if (is_hermitian && traits->annihilates_constants && problem_->null_space.is_empty()) {
    Real outside_range;
    SlantCall(outside_range = kConstants.remove(exec_, ranks, rows_, r_.data()));
    if (referee_->has_default_test() &&
        outside_range > std::max<Real>(referee_->tolerance(), PETSC_SQRT_MACHINE_EPSILON * reference_.norm))
      outcome_.reason = KSP_DIVERGED_BREAKDOWN;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// One pass. It leaves the reason that the solve has if no other follows.
PetscErrorCode Refinement::Improve(const Attempt &attempt, bool *is_over) {
  const bool finds_constants = problem_->matrix && problem_->matrix->traits().annihilates_constants;
  const NullBasis &null_space = problem_->null_space.is_empty() && finds_constants ? kConstants : problem_->null_space;
  const Quality before = quality_;
  Quality trial = {};

  PetscFunctionBegin;
  PetscCall(RunPass(attempt));
  const Failure failure = FailureOf(attempt.choice);
  const KSPConvergedReason ending = std::exchange(pass_, std::nullopt)->ksp->reason;
  const bool is_trusted = ending > 0 && IsTrusted(ending);
  SlantCall(null_space.remove(exec_, place_.leaders(), rows_, d_.data()));
  if (!is_x_zero_) SlantCall(multiply_by_identity(exec_, rows_, {d_.data(), x_.data(), d_.data()}));
  if (is_trusted) trial.norms.plain = referee_->norm();
  else PetscCall(Measure(d_, false, true, &trial));
  if (is_trusted || trial.left.weighted < before.left.weighted) {
    std::swap(x_, d_);
    is_x_zero_ = false, quality_ = trial;
  } else {
    PetscCall(Measure(x_, is_x_zero_, true, &quality_));
  }

  const KSPConvergedReason verdict = referee_->verdict();
  const bool has_stalled = !(quality_.left.weighted <= before.left.weighted / 2) && !is_first_pass_;
  const bool is_noise =
      !problem_->matrix && ending > 0 && has_stalled && quality_.norms.plain <= kHighestNoise * reference_.norm;
  const bool is_refused = verdict < 0 && !(verdict == KSP_DIVERGED_DTOL && referee_->has_default_test());
  *is_over = true;
  if (is_trusted) outcome_.reason = ending;
  else if (referee_->has_default_test() && (IsSound() || is_noise)) outcome_.reason = ReasonForSound(verdict);
  else if (is_refused) outcome_.reason = verdict;
  else if (referee_->iterations_left() <= 0) outcome_.reason = KSP_DIVERGED_ITS;
  else *is_over = false;
  if (*is_over) PetscFunctionReturn(PETSC_SUCCESS);

  outcome_.reason = ending > 0 ? KSP_DIVERGED_BREAKDOWN : ending;
  const bool may_go_on = ending > 0 ? !has_stalled : quality_.left.weighted <= kGainOfGoodPass * before.left.weighted;
  was_misled_ = was_misled_ || ending > 0, is_first_pass_ = false;
  if (!may_go_on) PetscCall(tactics_->GiveUp(failure));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The first pass reports the plain residual. Later ones report the weighted one, which GMRES also minimises.
PetscErrorCode Refinement::RunPass(const Attempt &attempt) {
  const Group &group = place_.group();
  const bool weighs = !is_first_pass_ && quality_.left.weighted > quality_.left.plain;
  const bool is_gmres = attempt.choice.method == Method::Gmres;
  ArraySystem system{exec_,
                     rows_,
                     group.first_row(),
                     group.all_rows(),
                     problem_->multiply,
                     attempt.jacobi,
                     attempt.precondition,
                     attempt.is_petscs || !problem_->matrix,
                     r_.data(),
                     d_.data()};
  KSP ksp;

  PetscFunctionBegin;
  PetscCall(GetMethod(attempt, &ksp));
  if (weighs && is_gmres) PetscCall(WeighRows(&system));
  pass_ = {ksp, attempt.choice.patience, weighs && !is_gmres ? quality_.left.weighted / quality_.left.plain : 1,
           was_misled_ ? referee_->tolerance() / 2 : PETSC_MAX_REAL};
  ksp->ttol = std::min(pass_->goal, referee_->tolerance()) / pass_->unit;
  SlantCall(progress_.start(weighs ? quality_.left.weighted : quality_.left.plain));
  PetscCall(Krylov::Of(ksp).Solve(system));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Turns it into W A (M^-1 W^-1) y = W r.
PetscErrorCode Refinement::WeighRows(ArraySystem *system) {
  PetscFunctionBegin;
  if (weights_.size() < rows_) SlantCall(unweights_ = {exec_, rows_}, weights_ = {exec_, rows_});
  SlantCall(tabulate_weights(exec_, rows_, reference_.weights, weights_.data(), unweights_.data());
            multiply_by_identity(exec_, rows_, {r_.data(), nullptr, r_.data(), 1, {weights_.data()}});
            place_.leaders().check());
  system->jacobi.reset();
  system->multiply = [this](const Product &product) -> PetscErrorCode {
    PetscCall(problem_->multiply({product.x, nullptr, product.y, 1, {weights_.data()}}));
    SlantCall(
        multiply_by_identity(exec_, rows_, {product.y, product.addend, product.y, product.scale, {}, product.dots}));
    return PETSC_SUCCESS;
  };
  system->precondition = [this, unweighted = system->precondition](const Scalar *r, Scalar *z) -> PetscErrorCode {
    SlantCall(multiply_by_identity(exec_, rows_, {r, nullptr, z, 1, {unweights_.data()}}));
    return unweighted(z, z);
  };
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Refinement::GetMethod(const Attempt &attempt, KSP *ksp) {
  const Method method = attempt.choice.method;
  const bool is_complex_symmetric =
      problem_->matrix && problem_->matrix->traits().is_symmetric && !problem_->matrix->traits().is_hermitian;
  const auto test = [](KSP, PetscInt iteration, PetscReal norm, KSPConvergedReason *reason, void *self) {
    return static_cast<Refinement *>(self)->Test(iteration, norm, reason);
  };
  PC unused; // but for PETSc's check of a norm that is not finite

  PetscFunctionBegin;
  if (method != method_) {
    ksp_.reset(), method_ = Method::Auto;
    PetscCall(KSPCreate(place_.group().leaders(), ksp));
    ksp_.reset(*ksp);
    PetscCall(KSPSetType(*ksp, method == Method::Cg         ? KSPSLANTCG
                               : method == Method::Bicgstab ? KSPSLANTBCGS
                                                            : KSPTGMRES));
    PetscCall(KSPGetPC(*ksp, &unused));
    PetscCall(KSPSetNormType(*ksp, KSP_NORM_UNPRECONDITIONED));
    PetscCall(KSPSetPCSide(*ksp, method == Method::Cg ? PC_LEFT : PC_RIGHT));
    PetscCall(KSPSetConvergenceTest(*ksp, test, this, nullptr));
    method_ = method;
  }
  *ksp = ksp_.get();
  (*ksp)->max_it = referee_->most_iterations();
  PetscCall(KSPGMRESSetRestart(*ksp, PetscInt(problem_->restart)));
  PetscCall(KSPCGSetType(*ksp, is_complex_symmetric ? KSP_CG_SYMMETRIC : KSP_CG_HERMITIAN));
  PetscCall(KSPTGMRESSetFlexible(*ksp, PetscBool(attempt.is_petscs || attempt.choice.kind == Kind::Lu)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Refinement::Test(PetscInt iteration, PetscReal norm, KSPConvergedReason *reason) {
  PetscFunctionBegin;
  *reason = KSP_CONVERGED_ITERATING;
  if (iteration == 0) PetscFunctionReturn(PETSC_SUCCESS);
  norm *= pass_->unit;
  PetscCall(referee_->Step(norm));
  SlantCall(progress_.note(norm));
  *reason = referee_->verdict();
  if (IsOfTolerance(*reason) && norm > pass_->goal && referee_->iterations_left() > 0)
    *reason = KSP_CONVERGED_ITERATING;
  pass_->is_exhausted =
      !*reason && referee_->wants_convergence() && progress_.exhausts(pass_->patience, referee_->tolerance());
  if (pass_->is_exhausted) *reason = KSP_DIVERGED_BREAKDOWN;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Leaves the residual in r.
PetscErrorCode Refinement::Measure(const Buffer<Scalar> &x, bool is_zero, bool drops_rounding, Quality *quality) {
  const auto norms = [&] { return norms_of(exec_, place_.leaders(), rows_, reference_.weights, r_.data()); };

  PetscFunctionBegin;
  if (!is_zero) PetscCall(problem_->multiply({x.data(), b_.data(), r_.data(), -1}));
  else SlantCall(exec_.copy(r_.data(), b_.data(), b_.bytes()));
  SlantCall(quality->left = quality->norms = norms());
  if (drops_rounding && problem_->matrix && quality->norms.weighted > referee_->tolerance() &&
      quality->norms.plain <= kHighestRoundingError * reference_.norm)
    SlantCall(drop_rounding_errors(exec_, problem_->matrix->share().corner, b_.data(), x.data(), r_.data());
              quality->left = norms());
  PetscFunctionReturn(PETSC_SUCCESS);
}

Failure Refinement::FailureOf(const Choice &choice) const {
  const KSPConvergedReason ending = pass_->ksp->reason;
  Failure failure{choice.method, choice.kind,
                  ending > 0 ? "the true residual did not follow" : KSPConvergedReasons[ending],
                  progress_.iterations()};
  if (pass_->is_exhausted) failure.cause = "too slow", failure.iterations_per_digit = progress_.iterations_per_digit();
  else failure.blames_method = choice.method != Method::Gmres;
  return failure;
}

bool Refinement::IsTrusted(KSPConvergedReason verdict) const {
  return !referee_->has_default_test() || !problem_->is_linear || verdict == KSP_CONVERGED_ITS;
}

// As in tgmres, a residual that is only rounding or noise counts as a happy breakdown.
KSPConvergedReason Refinement::ReasonForSound(KSPConvergedReason verdict) const {
  if (quality_.norms.plain > referee_->tolerance()) return KSP_CONVERGED_HAPPY_BREAKDOWN;
  return IsOfTolerance(verdict) ? verdict : KSP_CONVERGED_RTOL;
}

PetscErrorCode Refinement::GetIterate(const Scalar **x) {
  PetscFunctionBegin;
  *x = x_.data();
  if (!pass_) PetscFunctionReturn(PETSC_SUCCESS);
  if (iterate_.size() < rows_) SlantCall(iterate_ = {exec_, rows_});
  SlantCall(multiply_by_identity(exec_, rows_, {d_.data(), x_.data(), iterate_.data()}));
  PetscCall(Krylov::Of(pass_->ksp).Complete(iterate_.data()));
  *x = iterate_.data();
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant::automatic
