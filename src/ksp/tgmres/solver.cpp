#include "ksp/tgmres/solver.hpp"

#include "ksp/accuracy.hpp"

#include <algorithm>

namespace slant {
namespace {

// A single-precision basis represents the residual only to about this share of its norm at the restart.
constexpr PetscReal kSingleReach = 1e-6;
// After a claim of convergence proves false, the next cycle goes this far, to get clear of the rounding errors.
constexpr PetscReal kRetryReduction = 0.25;
constexpr int kMostStalls = 3;
// A singular system also stalls at a small backward error, with a huge x, but its residual stays above this share.
constexpr PetscReal kNearSolution = 1e-3;

// A finite-difference product is not linear enough for its residual to confirm anything.
PetscErrorCode CanVerify(KSP ksp, bool *can) {
  Mat A;
  PetscBool is_finite_difference;

  PetscFunctionBegin;
  PetscCall(PCGetOperators(ksp->pc, &A, nullptr));
  PetscCall(PetscObjectTypeCompare(AsObject(A), MATMFFD, &is_finite_difference));
  *can = !is_finite_difference && ksp->normtype != KSP_NORM_NONE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode Tgmres::Iterate(System &system) {
  const Executor &exec = system.executor();
  bool verifies = settings.verify && has_default_test();

  PetscFunctionBegin;
  PetscCheck(!settings.flexible || ksp_->pc_side == PC_RIGHT, PetscObjectComm(AsObject(ksp_)), PETSC_ERR_SUP,
             "Flexible TGMRES needs right preconditioning, not %s", PCSides[ksp_->pc_side]);
  columns_ = int(std::max<Count>(1, std::min<Count>({settings.restart, system.all_rows(), ksp_->max_it})));
  flexible_ = settings.flexible;
  left_single_basis_ = false;
  PetscCall(system.Reserve(kVectors, 1, [&] {
    arnoldi_.reserve(exec, system.rows(), columns_, settings.single_basis ? Precision::Single : Precision::Full);
    if (flexible_) preconditioned_.reserve(exec, system.rows(), columns_, Precision::Full);
  }));
  if (!resumes()) hessenberg_.Clear();

  if (verifies) PetscCall(CanVerify(ksp_, &verifies));
  const PetscErrorCode status = RunCycles(system, verifies);
  has_correction_ = false;
  PetscCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

void Tgmres::Release() {
  arnoldi_ = {};
  preconditioned_ = {};
  hessenberg_ = {};
}

// Leaves the residual, in the KSP's norm type, in the product vector.
PetscErrorCode Tgmres::ComputeResidual(System &system, PetscReal *norm) {
  Sums &sums = system.sums(0);

  PetscFunctionBegin;
  PetscCall(system.PreconditionedResidual(system.vector(kProduct), system.vector(kScratch), system.vector(kMoreScratch),
                                          {&sums, Dots::kYY + 1}));
  SlantCall(*norm = std::sqrt(real_part(sums.wait()[Dots::kYY])));
  PetscCall(CheckFinite(*norm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The last iteration of a cycle is reported with the recomputed residual, and only that can confirm convergence.
PetscErrorCode Tgmres::RunCycles(System &system, bool verify) {
  Cycle last{};
  int stalls = 0;

  PetscFunctionBegin;
  for (bool is_first = true;; is_first = false) {
    PetscReal norm;
    PetscCall(ComputeResidual(system, &norm));
    if (ksp_->reason) break;
    if (!is_first || !resumes()) PetscCall(Report(norm));
    // A program's own test may have a memory, so it is asked once an iteration.
    if (is_first ? !resumes() : has_default_test()) PetscCall(TestConvergence(norm));
    if (is_first && !resumes()) first_norm_ = std::max(norm, has_default_test() ? ksp_->rnorm0 : 0);
    if (!ksp_->reason && norm == 0) ksp_->reason = KSP_CONVERGED_ATOL;
    if (ksp_->reason) break;

    const bool has_halved = norm <= last.start / 2;
    const bool fell_short = !is_first && (last.broke_down ? !has_halved : last.FellShort(norm));
    if (fell_short && arnoldi_.basis().precision() == Precision::Single) {
      PetscCall(
          PetscInfo(ksp_, "The single-precision basis fell short at %g; going on in double precision\n", double(norm)));
      PetscCall(
          system.Allocate([&] { arnoldi_.reserve(system.executor(), system.rows(), columns_, Precision::Full); }));
      left_single_basis_ = true;
    } else {
      stalls = fell_short && !has_halved && (verify || last.broke_down) ? stalls + 1 : 0;
    }
    // Rounding limits a matrix with entries only near its solution. Any other may be inexact from the start.
    if (system.has_entries() ? stalls > 0 && norm <= kNearSolution * first_norm_ : last.claimed_convergence)
      PetscCall(AcceptIfAtNoiseLevel(system, norm));
    if (!ksp_->reason && stalls == kMostStalls) ksp_->reason = KSP_DIVERGED_BREAKDOWN;
    if (!ksp_->reason && ksp_->its >= ksp_->max_it) ksp_->reason = KSP_DIVERGED_ITS;
    if (ksp_->reason) break;

    const PetscReal goal = last.claimed_convergence ? kRetryReduction * norm : PETSC_MAX_REAL;
    last = {norm, norm, false, false};
    PetscCall(RunCycle(system, verify, goal, &last));
    if (ksp_->reason == KSP_DIVERGED_NANORINF || ksp_->reason == KSP_DIVERGED_PC_FAILED) break;
    PetscCall(AddCorrection(system, system.solution()));
    has_correction_ = false;
    system.NoteProgress();
    if (!ksp_->reason) continue;
    PetscCall(Report(last.promised));
    break;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A residual that products cannot tell from zero is converged, whatever the tolerance.
PetscErrorCode Tgmres::AcceptIfAtNoiseLevel(System &system, PetscReal norm) {
  constexpr PetscReal kLeeway = 10;
  PetscReal noise;

  PetscFunctionBegin;
  PetscCall(EstimateResidualNoise(system, &noise));
  PetscCall(PetscInfo(ksp_, "The residual is %g, and the noise of the products %g\n", double(norm), double(noise)));
  if (norm <= kLeeway * noise) ksp_->reason = KSP_CONVERGED_HAPPY_BREAKDOWN;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Starts from the residual in the product vector. It sets a reason only if that needs no confirmation, and takes no
// notice of convergence above the goal.
PetscErrorCode Tgmres::RunCycle(System &system, bool verify, PetscReal goal, Cycle *cycle) {
  const PetscReal reach = arnoldi_.basis().precision() == Precision::Single ? kSingleReach * cycle->start : 0;

  PetscFunctionBegin;
  arnoldi_.start(cycle->start);
  PetscCall(Extend(system));
  SlantCall(hessenberg_.Start(cycle->start));
  has_correction_ = true;
  for (;;) {
    PetscScalar *h;
    SlantCall(h = hessenberg_.NextColumn());
    PetscCall(ApplyOperator(system));
    PetscCall(Project(system, h));
    const PetscReal rest = PetscRealPart(h[arnoldi_.size()]);
    PetscCall(CheckFinite(rest));
    if (ksp_->reason) break;
    cycle->broke_down = !hessenberg_.Append() || rest == 0;
    cycle->promised = hessenberg_.ResidualNorm();
    ++ksp_->its;

    PetscCall(TestConvergence(cycle->promised));
    const bool claims = verify && ksp_->reason > 0 && ksp_->reason != KSP_CONVERGED_ITS;
    if (claims) ksp_->reason = KSP_CONVERGED_ITERATING;
    cycle->claimed_convergence = claims;
    if (!ksp_->reason && ksp_->normtype == KSP_NORM_NONE && cycle->promised == 0)
      ksp_->reason = KSP_CONVERGED_HAPPY_BREAKDOWN;
    const bool is_over =
        cycle->broke_down || hessenberg_.size() == columns_ || ksp_->its >= ksp_->max_it || cycle->promised < reach;
    if (ksp_->reason || is_over || (claims && cycle->promised <= goal)) break;
    PetscCall(Extend(system));
    PetscCall(Report(cycle->promised));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Tgmres::Extend(System &system) {
  const int columns = arnoldi_.size();

  PetscFunctionBegin;
  if (columns == arnoldi_.basis().room())
    PetscCall(system.Allocate([&] {
      arnoldi_.basis().grow(columns);
      if (flexible_) preconditioned_.grow(columns);
    }));
  PetscCall(RunLogged(system.executor(), events.combine, ksp_, (2.0 * columns + 1) * double(system.rows()),
                      [&] { arnoldi_.extend(system.vector(kProduct).data(), system.vector(kBasisVector).data()); }));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Tgmres::Project(System &system, PetscScalar h[]) {
  const auto add_up = [&](Scalar *sums, int count) { system.AddUp(sums, count); };
  return RunLogged(system.executor(), events.project, ksp_, (4.0 * arnoldi_.size() + 2) * double(system.rows()),
                   [&] { arnoldi_.project(system.vector(kProduct).data(), reinterpret_cast<Scalar *>(h), add_up); });
}

PetscErrorCode Tgmres::ApplyOperator(System &system) {
  System::Vector &v = system.vector(kBasisVector), &w = system.vector(kProduct), &z = system.vector(kScratch);

  PetscFunctionBegin;
  if (!flexible_) PetscFunctionReturn(system.ApplyPreconditioned(v, w, z, {}));
  if (modify_pc.function)
    PetscCall(modify_pc.function(ksp_, ksp_->its, hessenberg_.size(), hessenberg_.ResidualNorm(), modify_pc.context));
  PetscCall(system.Precondition(v, z, {}));
  PetscCall(RunLogged(system.executor(), events.combine, ksp_, 0, [&] {
    preconditioned_.combine({0, nullptr, z.data(), 1, z.data(), hessenberg_.size()});
  }));
  PetscCall(system.Multiply(z, w, {}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// x += what this cycle has found so far.
PetscErrorCode Tgmres::AddCorrection(System &system, Scalar *x) {
  System::Vector &correction = system.vector(kScratch);
  const int count = hessenberg_.size();
  const auto *const y = reinterpret_cast<const Scalar *>(hessenberg_.Solve());

  PetscFunctionBegin;
  PetscCall(RunLogged(system.executor(), events.combine, ksp_, 2.0 * count * double(system.rows()), [&] {
    (flexible_ ? preconditioned_ : arnoldi_.basis()).combine({count, y, nullptr, 1, correction.data()});
  }));
  if (!flexible_) PetscCall(system.Unwind(correction, system.vector(kMoreScratch)));
  PetscCall(system.Run(1, [&] { multiply_by_identity(system.executor(), system.rows(), {correction.data(), x, x}); }));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Tgmres::CompleteSolution(System &system, Scalar *x) {
  if (!has_correction_) return PETSC_SUCCESS;
  return AddCorrection(system, x);
}

} // namespace slant
