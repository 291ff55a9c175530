// KSPSLANTBCGS. See docs/slantbcgs.md. With the preconditioner taken into A, and a fixed shadow vector:
//
//   v = A p,  alpha = rho / (shadow' v),  s = r - alpha v,  t = A s,  omega = (t' s) / (t' t),
//   x += alpha p + omega s,  r = s - omega t,  rho = shadow' r,  p = r + rho / (omega shadow' v) (p - omega v)
//
// Van der Vorst, "Bi-CGSTAB: a fast and smoothly converging variant of Bi-CG", SIAM J. Sci. Stat. Comput. 13(2), 1992.
//
// The new rho is shadow' s - omega shadow' t, which the second product measures, so one pass updates x, r and p. With
// Jacobi an iteration then moves 21 vectors, 19 if that is on the left, and the matrix twice. On a GPU, the next
// product is queued before the host reads the residual's norm.
#include "ksp/bicgstab/bicgstab.hpp"

#include "ksp/bicgstab/passes.hpp"
#include "ksp/krylov.hpp"

#include <slant.h>

namespace slant {
namespace {

class Bicgstab : public Krylov {
  enum { kR, kShadow, kP, kV, kT, kSHat, kPHat }; // on the left, s_hat is scratch
  // A step reads the second product's sums of the step before, too.
  enum { kOfSecondProduct = 0, kOfFirstProduct = 2, kOfNorm, kSums };

  PetscErrorCode Iterate(System &system) override;
  PetscErrorCode ViewMethod(PetscViewer viewer) override;

  PetscErrorCode Start(System &system, PetscInt k, bool with_random_shadow, Real *norm);
  PetscErrorCode Apply(System &system, int x, int hat, int y, const System::Measure &measure);
  PetscErrorCode FirstProduct(System &system);
  PetscErrorCode Step(System &system, PetscInt k);
  PetscErrorCode RecoverFromBreakdown(System &system, PetscInt k, Real norm);
  bool HasDrifted(Real norm) const;
  bicgstab::Vectors VectorsOf(System &system) const;

  bool is_right() const { return ksp_->pc_side == PC_RIGHT; }
  static Sums &smoothing_sums(System &system, PetscInt k) { return system.sums(kOfSecondProduct + int(k % 2)); }

  Real shadow_norm_ = 0;
  Real start_norm_ = 0, peak_norm_ = 0; // since the last start
  Real least_at_breakdown_ = 0;
  int futile_restarts_ = 0;
  PetscInt restarts_ = 0; // in the last solve
};

PetscErrorCode Bicgstab::Iterate(System &system) {
  const bool can_run_ahead = system.can_multiply_ahead() && system.has_own_preconditioner();
  bool has_product = false;
  Real norm;

  PetscFunctionBegin;
  PetscCall(RefuseDiagonalScale(ksp_));
  PetscCall(system.Reserve(is_right() && !system.jacobi() ? kPHat + 1 : kSHat + 1, kSums));
  restarts_ = resumes() ? restarts_ + 1 : 0;
  futile_restarts_ = 0;
  least_at_breakdown_ = PETSC_MAX_REAL;
  PetscCall(Start(system, 0, false, &norm));
  PetscCall(Conclude(0, norm));
  for (PetscInt k = 1; !ksp_->reason; ++k) {
    Scalar alpha, rho;

    if (norm == 0) {
      ksp_->reason = KSP_CONVERGED_ATOL;
      break;
    }
    if (!has_product) PetscCall(FirstProduct(system));
    PetscCall(Step(system, k));
    SlantCall(
        alpha =
            bicgstab::Projection{{smoothing_sums(system, k - 1).wait()}, system.sums(kOfFirstProduct).wait()}.alpha());
    has_product = can_run_ahead && ExpectsToGoOn();
    if (has_product) PetscCall(FirstProduct(system));

    SlantCall(rho = bicgstab::Smoothing{smoothing_sums(system, k).wait()}.rho();
              norm = std::sqrt(real_part(*system.sums(kOfNorm).wait())));
    peak_norm_ = std::max(peak_norm_, norm);
    const bool has_drifted = HasDrifted(norm);
    if (has_drifted) PetscCall(Start(system, k, false, &norm));
    PetscCall(Conclude(k, norm));
    const bool has_broken_down =
        is_zero(alpha) || magnitude(rho) <= PetscSqr(PETSC_MACHINE_EPSILON) * shadow_norm_ * norm;
    if (!ksp_->reason && norm > 0 && !has_drifted && has_broken_down) PetscCall(RecoverFromBreakdown(system, k, norm));
    if (has_drifted || has_broken_down) has_product = false;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

bicgstab::Vectors Bicgstab::VectorsOf(System &system) const {
  const auto data = [&](int k) { return system.vector(k).data(); };
  const bool has_hats = is_right() && !system.jacobi();
  const Weights jacobi = is_right() ? system.jacobi().value_or(Weights{}) : Weights{};
  return {system.solution(),
          data(kR),
          data(kP),
          data(kShadow),
          data(kV),
          data(kT),
          data(has_hats ? kPHat : kP),
          data(has_hats || !jacobi.is_identity() ? kSHat : kR),
          jacobi};
}

// Starts the recurrences from the residual of x after iteration k.
PetscErrorCode Bicgstab::Start(System &system, PetscInt k, bool with_random_shadow, Real *norm) {
  Sums &sums = smoothing_sums(system, k);
  const Scalar *found;

  PetscFunctionBegin;
  if (k > 0) ++restarts_;
  PetscCall(system.PreconditionedResidual(system.vector(kR), system.vector(kV), system.vector(kT), {}));
  PetscCall(system.Run(7, [&] {
    const bicgstab::Vectors vectors = VectorsOf(system);
    if (with_random_shadow)
      fill_with_noise(system.executor(), system.rows(), system.first_row() + scramble(std::uint32_t(k)),
                      vectors.shadow);
    bicgstab::start(system.executor(), system.rows(), vectors, with_random_shadow, sums.expect(bicgstab::kStartSums));
  }));
  PetscCall(system.AddUp(sums));
  SlantCall(found = sums.wait());
  *norm = start_norm_ = peak_norm_ = bicgstab::Smoothing{found}.norm_of_s();
  shadow_norm_ = std::sqrt(real_part(found[bicgstab::kSquaredShadow]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// y = A x with the preconditioner. On the right, `hat` gets M^-1 x, unless a pass has applied Jacobi already.
PetscErrorCode Bicgstab::Apply(System &system, int x, int hat, int y, const System::Measure &measure) {
  PetscFunctionBegin;
  if (!is_right())
    PetscFunctionReturn(system.ApplyPreconditioned(system.vector(x), system.vector(y), system.vector(kSHat), measure));
  if (!system.jacobi()) PetscCall(system.Precondition(system.vector(x), system.vector(hat), {}));
  const bool is_in_place = system.jacobi() && (x == kP || system.jacobi()->is_identity());
  PetscCall(system.Multiply(system.vector(is_in_place ? x : hat), system.vector(y), measure));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Bicgstab::FirstProduct(System &system) {
  return Apply(system, kP, kPHat, kV, {&system.sums(kOfFirstProduct), Dots::kYY + 1, &system.vector(kShadow)});
}

// All of iteration k after its first product.
PetscErrorCode Bicgstab::Step(System &system, PetscInt k) {
  const bicgstab::Projection projection{{smoothing_sums(system, k - 1).on_executor()},
                                        system.sums(kOfFirstProduct).on_executor()};
  Sums &smoothing = smoothing_sums(system, k), &norm = system.sums(kOfNorm);

  PetscFunctionBegin;
  PetscCall(system.Run(
      3, [&] { bicgstab::take_half_step(system.executor(), system.rows(), VectorsOf(system), projection); }));
  PetscCall(Apply(system, kR, kSHat, kT, {&smoothing, Dots::kAll, &system.vector(kR), &system.vector(kShadow)}));
  PetscCall(system.Run(14, [&] {
    bicgstab::complete_step(system.executor(), system.rows(), VectorsOf(system), projection, {smoothing.on_executor()},
                            norm.expect(1));
  }));
  system.NoteProgress();
  PetscCall(system.AddUp(norm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The recurrence carries the rounding error of its largest residual. After a high peak, the true one is taken before
// that error can matter.
bool Bicgstab::HasDrifted(Real norm) const {
  constexpr Real kHigh = 1e3;
  return peak_norm_ > kHigh * start_norm_ && norm <= std::max(ksp_->ttol, kHigh * PETSC_MACHINE_EPSILON * peak_norm_);
}

PetscErrorCode Bicgstab::RecoverFromBreakdown(System &system, PetscInt k, Real norm) {
  constexpr int kMostFutileRestarts = 5;

  PetscFunctionBegin;
  PetscCall(PetscInfo(ksp_, "Breakdown in iteration %" PetscInt_FMT "; restarting with a new shadow vector\n", k));
  PetscCall(Start(system, k, true, &norm));
  futile_restarts_ = norm > least_at_breakdown_ / 2 ? futile_restarts_ + 1 : 0;
  least_at_breakdown_ = std::min(least_at_breakdown_, norm);
  if (futile_restarts_ == kMostFutileRestarts) ksp_->reason = KSP_DIVERGED_BREAKDOWN;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Bicgstab::ViewMethod(PetscViewer viewer) {
  return PetscViewerASCIIPrintf(viewer, "  restarts in the last solve: %" PetscInt_FMT "\n", restarts_);
}

PetscErrorCode CreateBicgstab(KSP ksp) {
  PetscFunctionBegin;
  PetscCall(Krylov::Create<Bicgstab>(ksp));
  // The same norms, with the same priorities, as KSPBCGS.
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_PRECONDITIONED, PC_LEFT, 3));
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_RIGHT, 2));
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_LEFT, 1));
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_RIGHT, 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode RegisterBicgstab() { return KSPRegister(KSPSLANTBCGS, CreateBicgstab); }

} // namespace slant
