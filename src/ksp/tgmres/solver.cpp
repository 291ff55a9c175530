#include "ksp/tgmres/solver.hpp"

#include <petsc/private/kspimpl.h>

#include <algorithm>

namespace slant {
namespace {

enum WorkVector { kBasisVector, kProduct, kScratch, kMoreScratch };

// A single-precision basis represents the residual only to about this share of its norm at the restart.
constexpr PetscReal kSingleReach = 1e-6;
// After a claim of convergence proves false, the next cycle goes this far, to get clear of the rounding errors.
constexpr PetscReal kRetryReduction = 0.25;
constexpr int kMostStalls = 3;

PetscErrorCode Report(KSP ksp, PetscReal norm) {
  PetscFunctionBegin;
  ksp->rnorm = norm;
  PetscCall(KSPLogResidualHistory(ksp, norm));
  PetscCall(KSPLogErrorHistory(ksp));
  PetscCall(KSPMonitor(ksp, ksp->its, norm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TestConvergence(KSP ksp, PetscReal norm) {
  ksp->rnorm = norm;
  return ksp->converged(ksp, ksp->its, norm, &ksp->reason, ksp->cnvP);
}

// Sets the reason, on every rank, if the norm is not finite.
PetscErrorCode CheckFinite(KSP ksp, PetscReal norm) {
  PetscFunctionBegin;
  KSPCheckNorm(ksp, norm);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Leaves the residual, in the KSP's norm type, in the product vector.
PetscErrorCode ComputeResidual(KSP ksp, PetscReal *norm) {
  PetscFunctionBegin;
  PetscCall(KSPInitialResidual(ksp, ksp->vec_sol, ksp->work[kScratch], ksp->work[kMoreScratch], ksp->work[kProduct],
                               ksp->vec_rhs));
  PetscCall(VecNorm(ksp->work[kProduct], NORM_2, norm));
  PetscCall(CheckFinite(ksp, *norm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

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

PetscErrorCode Tgmres::Solve(KSP ksp, const TgmresSettings &settings) {
  const PetscBool guess_is_zero = ksp->guess_zero;
  PetscInt unknowns;
  bool can_verify;

  PetscFunctionBegin;
  PetscCheck(!settings.flexible || ksp->pc_side == PC_RIGHT, PetscObjectComm(AsObject(ksp)), PETSC_ERR_SUP,
             "Flexible TGMRES needs right preconditioning, not %s", PCSides[ksp->pc_side]);
  PetscCall(VecGetSize(ksp->vec_sol, &unknowns));
  columns_ = int(std::max<PetscInt>(1, std::min({settings.restart, unknowns, ksp->max_it})));
  flexible_ = settings.flexible;
  has_correction_ = left_single_basis_ = false;
  PetscCall(arnoldi_.Reserve(ksp->work[kBasisVector], columns_, settings.single_basis));
  SlantCall(hessenberg_.Reserve(columns_));
  if (flexible_)
    SlantCall(preconditioned_.reserve(arnoldi_.basis().executor(), arnoldi_.basis().rows(), columns_, false));

  PetscCall(CanVerify(ksp, &can_verify));
  ksp->its = 0;
  const PetscErrorCode status = Iterate(ksp, settings.verify && can_verify);
  ksp->guess_zero = guess_is_zero;
  PetscCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The last iteration of a cycle is reported with the recomputed residual, and only that can confirm convergence.
PetscErrorCode Tgmres::Iterate(KSP ksp, bool verify) {
  Cycle last{};
  int stalls = 0;

  PetscFunctionBegin;
  for (;;) {
    PetscReal norm;
    PetscCall(ComputeResidual(ksp, &norm));
    if (ksp->reason) break;
    PetscCall(Report(ksp, norm));
    PetscCall(TestConvergence(ksp, norm));
    if (!ksp->reason && norm == 0) ksp->reason = KSP_CONVERGED_ATOL;
    if (ksp->reason) break;

    const bool has_halved = norm <= last.start / 2;
    const bool fell_short = ksp->its > 0 && (last.broke_down ? !has_halved : last.FellShort(norm));
    if (fell_short && arnoldi_.basis().is_single()) {
      PetscCall(
          PetscInfo(ksp, "The single-precision basis fell short at %g; going on in double precision\n", double(norm)));
      PetscCall(arnoldi_.Reserve(ksp->work[kBasisVector], columns_, false));
      left_single_basis_ = true;
    } else {
      stalls = fell_short && !has_halved && (verify || last.broke_down) ? stalls + 1 : 0;
    }
    if (stalls == kMostStalls) ksp->reason = KSP_DIVERGED_BREAKDOWN;
    else if (ksp->its >= ksp->max_it) ksp->reason = KSP_DIVERGED_ITS;
    if (ksp->reason) break;

    const PetscReal goal = last.claimed_convergence ? kRetryReduction * norm : PETSC_MAX_REAL;
    last = {norm, norm, false, false};
    PetscCall(RunCycle(ksp, verify, goal, &last));
    if (ksp->reason == KSP_DIVERGED_NANORINF || ksp->reason == KSP_DIVERGED_PC_FAILED) break;
    PetscCall(BuildSolution(ksp, ksp->vec_sol));
    ksp->guess_zero = PETSC_FALSE;
    if (!ksp->reason) continue;
    PetscCall(Report(ksp, last.promised));
    break;
  }
  has_correction_ = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Starts from the residual in the product vector. It sets a reason only if that needs no confirmation, and takes no
// notice of convergence above the goal.
PetscErrorCode Tgmres::RunCycle(KSP ksp, bool verify, PetscReal goal, Cycle *cycle) {
  const Vec v = ksp->work[kBasisVector], w = ksp->work[kProduct];
  const PetscReal reach = arnoldi_.basis().is_single() ? kSingleReach * cycle->start : 0;

  PetscFunctionBegin;
  PetscCall(arnoldi_.Start(w, cycle->start, v));
  hessenberg_.Start(cycle->start);
  has_correction_ = true;
  for (;;) {
    PetscScalar *const h = hessenberg_.NextColumn();
    PetscCall(ApplyOperator(ksp));
    PetscCall(arnoldi_.Project(w, h));
    const PetscReal rest = PetscRealPart(h[arnoldi_.size()]);
    PetscCall(CheckFinite(ksp, rest));
    if (ksp->reason) break;
    cycle->broke_down = !hessenberg_.Append() || rest == 0;
    cycle->promised = hessenberg_.ResidualNorm();
    ++ksp->its;

    PetscCall(TestConvergence(ksp, cycle->promised));
    const bool claims = verify && ksp->reason > 0 && ksp->reason != KSP_CONVERGED_ITS;
    if (claims) ksp->reason = KSP_CONVERGED_ITERATING;
    cycle->claimed_convergence = claims;
    if (!ksp->reason && ksp->normtype == KSP_NORM_NONE && cycle->promised == 0)
      ksp->reason = KSP_CONVERGED_HAPPY_BREAKDOWN;
    const bool is_over =
        cycle->broke_down || hessenberg_.size() == columns_ || ksp->its >= ksp->max_it || cycle->promised < reach;
    if (ksp->reason || is_over || (claims && cycle->promised <= goal)) break;
    PetscCall(arnoldi_.Extend(w, v));
    PetscCall(Report(ksp, cycle->promised));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Tgmres::ApplyOperator(KSP ksp) {
  const Vec v = ksp->work[kBasisVector], w = ksp->work[kProduct], z = ksp->work[kScratch];
  Mat A;

  PetscFunctionBegin;
  if (!flexible_) PetscFunctionReturn(KSP_PCApplyBAorAB(ksp, v, w, z));
  PetscCall(KSP_PCApply(ksp, v, z));
  PetscCall(Combine(preconditioned_, 0, nullptr, z, 1, z, hessenberg_.size()));
  PetscCall(PCGetOperators(ksp->pc, &A, nullptr));
  PetscCall(KSP_MatMult(ksp, A, z, w));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Tgmres::BuildSolution(KSP ksp, Vec x) {
  const Vec correction = ksp->work[kScratch];

  PetscFunctionBegin;
  PetscCall(VecCopy(ksp->vec_sol, x));
  if (!has_correction_) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Combine(flexible_ ? preconditioned_ : arnoldi_.basis(), hessenberg_.size(), hessenberg_.Solve(), nullptr, 1,
                    correction));
  if (!flexible_) PetscCall(KSPUnwindPreconditioner(ksp, correction, ksp->work[kMoreScratch]));
  PetscCall(VecAXPY(x, 1, correction));
  if (x == ksp->vec_sol) has_correction_ = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
