// KSPSLANTCG. See docs/slantcg.md.
//
//   z = M^-1 r,  rho = r' z,  p = z + (rho / rho_old) p,  q = A p,  alpha = rho / (p' q),  x += alpha p,  r -= alpha q
//
// Hestenes and Stiefel, "Methods of conjugate gradients for solving linear systems", J. Res. NBS 49(6), 1952. Without
// conjugation it is COCG: van der Vorst and Melissen, IEEE Trans. Magnetics 26(2), 1990.
//
// With Jacobi, an iteration moves 12 vectors and the matrix: 6 for the direction and x, 2 for the product and 4 for the
// residual. On a GPU, the next direction and its product are queued before the host reads the residual's norm. x takes
// each step in the pass for the next direction, so it is exactly the iterate that the norm belongs to.
#include "ksp/cg/cg.hpp"

#include "ksp/accuracy.hpp"
#include "ksp/cg/lanczos.hpp"
#include "ksp/cg/passes.hpp"
#include "ksp/krylov.hpp"

#include <slant.h>

namespace slant {
namespace {

class Cg : public Krylov {
public:
  KSPCGType type = KSP_CG_HERMITIAN;
  Lanczos lanczos;

private:
  enum { kR, kP, kQ, kVectors }; // z shares q
  // Two iterations are in flight, so each has its own sums.
  enum { kOfResidual = 0, kOfCurvature = 2, kOfNorm = 4, kSums };

  PetscErrorCode Iterate(System &system) override;
  PetscErrorCode SetFromOptions(OptionItems PetscOptionsObject) override;
  PetscErrorCode ViewMethod(PetscViewer viewer) override;
  PetscErrorCode Uninstall() override;

  PetscErrorCode UpdateResidual(System &system, PetscInt k, bool moves_x);
  PetscErrorCode Precondition(System &system, PetscInt k);
  PetscErrorCode UpdateDirection(System &system, PetscInt k, bool moves_x);
  PetscErrorCode CheckCurvature(System &system, PetscInt k);
  PetscErrorCode CheckRho(System &system, PetscInt k);
  PetscErrorCode CheckLongSteps(System &system);
  cg::StepLength StepTo(System &system, PetscInt k) const;

  bool conjugates() const { return !PetscDefined(USE_COMPLEX) || type == KSP_CG_HERMITIAN; }
  bool norm_needs_z() const { return ksp_->normtype == KSP_NORM_PRECONDITIONED || ksp_->normtype == KSP_NORM_NATURAL; }
  // Of residual k, and of the direction that leads to it.
  static Sums &residual_sums(System &system, PetscInt k) { return system.sums(kOfResidual + int(k % 2)); }
  static Sums &curvature_sums(System &system, PetscInt k) { return system.sums(kOfCurvature + int(k % 2)); }

  // The host's copies of the latest scalars.
  Scalar rho_ = 0, beta_ = 0, curvature_ = 0;
  Real first_squared_norm_ = 0, first_step_ = 0, longest_step_ = 0;
};

PetscErrorCode Cg::Iterate(System &system) {
  const bool z_is_late = !system.jacobi() && !norm_needs_z(); // the norm is known before z
  const bool can_run_ahead = system.can_multiply_ahead() && (!z_is_late || system.has_own_preconditioner());
  const int norm_sum = ksp_->normtype == KSP_NORM_NATURAL ? cg::kRho : cg::kSquaredNorm;

  PetscFunctionBegin;
  PetscCall(RefuseDiagonalScale(ksp_));
  PetscCall(system.Reserve(kVectors, kSums));
  PetscCall(system.Residual(system.vector(kR), system.vector(kQ)));
  if (!resumes()) lanczos.clear();
  first_step_ = longest_step_ = 0;
  for (PetscInt k = 0;; ++k) {
    const bool runs_ahead = can_run_ahead && ExpectsToGoOn();
    Scalar squared_norm = 0;

    PetscCall(UpdateResidual(system, k, !runs_ahead));
    if (!z_is_late || runs_ahead) PetscCall(Precondition(system, k));
    if (runs_ahead) PetscCall(UpdateDirection(system, k, true));

    if (k > 0) PetscCall(CheckCurvature(system, k));
    if (ksp_->reason) break;
    if (ksp_->normtype != KSP_NORM_NONE)
      SlantCall(squared_norm = (z_is_late ? system.sums(kOfNorm) : residual_sums(system, k)).wait()[norm_sum]);
    PetscCall(Conclude(k, std::sqrt(magnitude(squared_norm))));
    if (ksp_->reason) break;

    if (z_is_late && !runs_ahead) PetscCall(Precondition(system, k));
    PetscCall(CheckRho(system, k));
    if (ksp_->reason) break;
    if (!runs_ahead) PetscCall(UpdateDirection(system, k, false));
  }
  PetscCall(CheckLongSteps(system));
  PetscFunctionReturn(PETSC_SUCCESS);
}

cg::StepLength Cg::StepTo(System &system, PetscInt k) const {
  if (k == 0) return {};
  return {residual_sums(system, k - 1).on_executor() + cg::kRho, curvature_sums(system, k).on_executor(),
          k > 1 && conjugates() ? curvature_sums(system, k - 1).on_executor() : nullptr};
}

// Takes the sums that it can: both with Jacobi, and else the norm if that is r's.
PetscErrorCode Cg::UpdateResidual(System &system, PetscInt k, bool moves_x) {
  Sums *const sums = system.jacobi()                               ? &residual_sums(system, k)
                     : ksp_->normtype == KSP_NORM_UNPRECONDITIONED ? &system.sums(kOfNorm)
                                                                   : nullptr;

  PetscFunctionBegin;
  PetscCall(system.Run(moves_x ? 9 : 7, [&] {
    cg::update_residual(system.executor(), system.rows(),
                        {StepTo(system, k), system.vector(kP).data(), system.vector(kQ).data(),
                         moves_x ? system.solution() : nullptr, system.vector(kR).data(),
                         system.jacobi().value_or(Weights{}), ksp_->normtype == KSP_NORM_PRECONDITIONED, conjugates(),
                         sums ? sums->expect(cg::kResidualSums) : SumsView{}});
  }));
  if (sums) PetscCall(system.AddUp(*sums));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Cg::Precondition(System &system, PetscInt k) {
  System::Vector &r = system.vector(kR);
  if (system.jacobi()) return PETSC_SUCCESS;
  return system.Precondition(r, system.vector(kQ),
                             {&residual_sums(system, k), cg::kResidualSums, &r, nullptr, conjugates()});
}

PetscErrorCode Cg::UpdateDirection(System &system, PetscInt k, bool moves_x) {
  System::Vector &p = system.vector(kP);

  PetscFunctionBegin;
  PetscCall(system.Run(moves_x ? 5 : 3, [&] {
    cg::update_direction(system.executor(), system.rows(),
                         {StepTo(system, k), residual_sums(system, k).on_executor() + cg::kRho,
                          system.vector(system.jacobi() ? kR : kQ).data(), system.jacobi().value_or(Weights{}),
                          moves_x ? system.solution() : nullptr, p.data()});
  }));
  PetscCall(system.Multiply(p, system.vector(kQ), {&curvature_sums(system, k + 1), 1, &p, nullptr, conjugates()}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Cg::CheckCurvature(System &system, PetscInt k) {
  const Scalar earlier = curvature_;

  PetscFunctionBegin;
  CountTo(k);
  SlantCall(curvature_ = *curvature_sums(system, k).wait());
  PetscCall(CheckFinite(magnitude(curvature_)));
  if (ksp_->reason) PetscFunctionReturn(PETSC_SUCCESS);
  if (cg::is_unusable(&curvature_, k > 1 && conjugates() ? &earlier : nullptr)) {
    ksp_->reason = conjugates() ? KSP_DIVERGED_INDEFINITE_MAT : KSP_DIVERGED_BREAKDOWN;
#if PETSC_VERSION_GE(3, 19, 0)
    if (ksp_->converged_neg_curve && conjugates()) ksp_->reason = KSP_CONVERGED_NEG_CURVE;
#endif
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  const Scalar step = quotient(rho_, curvature_);
  if (k == 1) first_step_ = magnitude(step);
  longest_step_ = std::max(longest_step_, magnitude(step));
  if (ksp_->calc_sings && !resumes()) SlantCall(lanczos.append(real_part(step), magnitude(beta_)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// If b lies outside the range of a singular matrix, a good preconditioner soon leads to a direction whose curvature is
// only rounding. After the huge step along it, the recurrence converges, but says nothing about x.
PetscErrorCode Cg::CheckLongSteps(System &system) {
  const bool is_by_tolerance = ksp_->reason == KSP_CONVERGED_RTOL || ksp_->reason == KSP_CONVERGED_ATOL;
  PetscReal relative_residual;

  PetscFunctionBegin;
  if (!is_by_tolerance || !has_default_test() || ksp_->normtype != KSP_NORM_UNPRECONDITIONED ||
      longest_step_ * PETSC_SQRT_MACHINE_EPSILON <= first_step_)
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(EstimateBackwardError(system, PETSC_MAX_REAL, &relative_residual));
  if (relative_residual > std::max<PetscReal>(1e-3, 100 * ksp_->ttol / ksp_->rnorm0) &&
      std::isfinite(relative_residual))
    ksp_->reason = KSP_DIVERGED_BREAKDOWN;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Cg::CheckRho(System &system, PetscInt k) {
  const Scalar earlier = rho_, *sums;

  PetscFunctionBegin;
  SlantCall(sums = residual_sums(system, k).wait());
  const Real squared_norm = real_part(sums[cg::kSquaredNorm]);
  rho_ = sums[cg::kRho];
  beta_ = k > 0 ? quotient(rho_, earlier) : Scalar(0);
  if (k == 0) first_squared_norm_ = squared_norm;
  PetscCall(CheckFinite(magnitude(rho_)));
  if (ksp_->reason) PetscFunctionReturn(PETSC_SUCCESS);
  if (is_zero(rho_) && squared_norm <= PetscSqr(PETSC_MACHINE_EPSILON) * first_squared_norm_)
    ksp_->reason = KSP_CONVERGED_ATOL;
  else if (is_zero(rho_) || (conjugates() && real_part(beta_) < 0))
    ksp_->reason = conjugates() ? KSP_DIVERGED_INDEFINITE_PC : KSP_DIVERGED_BREAKDOWN;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Cg::SetFromOptions(OptionItems PetscOptionsObject) {
  auto chosen = PetscInt(type);

  PetscFunctionBegin;
  PetscOptionsHeadBegin(PetscOptionsObject, "KSP SLANTCG options");
  PetscCall(PetscOptionsEList("-ksp_cg_type", "Whether a complex matrix is symmetric or Hermitian", "KSPCGSetType",
                              KSPCGTypes, 2, KSPCGTypes[chosen], &chosen, nullptr));
  PetscOptionsHeadEnd();
  type = KSPCGType(chosen);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Cg::ViewMethod(PetscViewer viewer) {
  PetscFunctionBegin;
  if (PetscDefined(USE_COMPLEX)) PetscCall(PetscViewerASCIIPrintf(viewer, "  variant %s\n", KSPCGTypes[type]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Cg::Uninstall() {
  return PetscObjectComposeFunction(AsObject(ksp_), "KSPCGSetType_C", static_cast<void (*)()>(nullptr));
}

PetscErrorCode SetCgType(KSP ksp, KSPCGType type) {
  Krylov::Of<Cg>(ksp).type = type;
  return PETSC_SUCCESS;
}

PetscErrorCode ComputeCgEigenvalues(KSP ksp, PetscInt room, PetscReal real[], PetscReal imaginary[], PetscInt *count) {
  std::vector<PetscReal> values;

  PetscFunctionBegin;
  PetscCall(Krylov::Of<Cg>(ksp).lanczos.Eigenvalues(&values));
  *count = PetscInt(values.size());
  PetscCheck(*count <= room, PetscObjectComm(AsObject(ksp)), PETSC_ERR_ARG_SIZ,
             "There are %" PetscInt_FMT " eigenvalues, but room for %" PetscInt_FMT, *count, room);
  std::copy(values.begin(), values.end(), real);
  std::fill_n(imaginary, *count, 0);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// As in KSPCG, both are 1 before any iteration.
PetscErrorCode ComputeCgExtremes(KSP ksp, PetscReal *largest, PetscReal *smallest) {
  std::vector<PetscReal> values;

  PetscFunctionBegin;
  PetscCall(Krylov::Of<Cg>(ksp).lanczos.Eigenvalues(&values));
  *largest = values.empty() ? 1 : values.back();
  *smallest = values.empty() ? 1 : values.front();
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateCg(KSP ksp) {
  PetscFunctionBegin;
  PetscCall(Krylov::Create<Cg>(ksp));
  // The same norms, with the same priorities, as KSPCG.
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_PRECONDITIONED, PC_LEFT, 3));
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_LEFT, 2));
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_NATURAL, PC_LEFT, 2));
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_LEFT, 1));
  ksp->ops->computeeigenvalues = ComputeCgEigenvalues;
  ksp->ops->computeextremesingularvalues = ComputeCgExtremes;
  PetscCall(PetscObjectComposeFunction(AsObject(ksp), "KSPCGSetType_C", SetCgType));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode RegisterCg() { return KSPRegister(KSPSLANTCG, CreateCg); }

} // namespace slant
