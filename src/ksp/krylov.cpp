#include "ksp/krylov.hpp"

#include "ksp/accuracy.hpp"

#include <petsc/private/pcimpl.h>

namespace slant {
namespace {

bool IsByTolerance(KSPConvergedReason reason) {
  return reason == KSP_CONVERGED_RTOL || reason == KSP_CONVERGED_ATOL || reason == KSP_CONVERGED_HAPPY_BREAKDOWN;
}

} // namespace

void Krylov::Install(KSP ksp, std::unique_ptr<Krylov> method) {
  method->ksp_ = ksp;
  ksp->data = method.release();
  ksp->ops->setup = [](KSP self) -> PetscErrorCode {
    PetscCall(Of(self).Reset());
    return KSPSetWorkVecs(self, 1);
  };
  ksp->ops->solve = [](KSP self) { return Of(self).Solve(); };
  ksp->ops->buildsolution = [](KSP self, Vec x, Vec *result) { return Of(self).BuildSolution(x, result); };
  ksp->ops->buildresidual = KSPBuildResidualDefault;
  ksp->ops->setfromoptions = [](KSP self, OptionItems items) { return Of(self).SetFromOptions(items); };
  ksp->ops->view = [](KSP self, PetscViewer viewer) { return Of(self).View(viewer); };
  ksp->ops->reset = [](KSP self) { return Of(self).Reset(); };
  ksp->ops->destroy = [](KSP self) {
    const std::unique_ptr<Krylov> owned(static_cast<Krylov *>(std::exchange(self->data, nullptr)));
    return owned->Uninstall();
  };
}

PetscErrorCode Krylov::Reset() {
  PetscFunctionBegin;
  Release();
  built_solution_.reset();
  has_solved_ = false;
  SlantCall(system_.emplace());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Krylov::Solve() {
  PetscFunctionBegin;
  ksp_->its = 0;
  has_solved_ = true;
  PetscErrorCode status = system_->Open(ksp_, may_change_preconditioner());
  if (status == PETSC_SUCCESS) status = IterateUntilSound(*system_);
  PetscCall(system_->Close());
  PetscCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Krylov::Solve(const ArraySystem &arrays) {
  PetscFunctionBegin;
  ksp_->its = 0;
  last_norm_ = norm_before_ = 0;
  PetscErrorCode status = system_->Open(ksp_, arrays);
  if (status == PETSC_SUCCESS) status = Iterate(*system_);
  PetscCall(system_->Close());
  PetscCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// An unstable preconditioner makes the preconditioned residual small while the true one is not. The solve then goes
// on to a tighter tolerance for as long as that helps.
PetscErrorCode Krylov::IterateUntilSound(System &system) {
  constexpr PetscReal kLeeway = 100; // between the reduction that was asked for and the backward error
  PetscReal allowed = 0, error = PETSC_MAX_REAL;
  bool could_mislead;

  PetscFunctionBegin;
  PetscCall(CouldMislead(&could_mislead));
  for (resumes_ = false;; resumes_ = true) {
    first_iteration_ = ksp_->its;
    last_norm_ = norm_before_ = 0;
    PetscCall(Iterate(system));
    if (ksp_->its > 0) system.NoteProgress();
    if (!IsByTolerance(ksp_->reason) || !could_mislead || !(ksp_->rnorm0 > 0)) break;
    if (!resumes_) allowed = kLeeway * std::max(ksp_->ttol / ksp_->rnorm0, kLeeway * PETSC_MACHINE_EPSILON);
    if (allowed >= 1) break;

    const PetscReal before = error;
    PetscCall(EstimateBackwardError(system, allowed, &error));
    if (error <= allowed) break;
    PetscCall(PetscInfo(ksp_, "The preconditioned residual is small, but the backward error is %g\n", double(error)));
    ksp_->reason = error < before / 2 ? KSP_CONVERGED_ITERATING : KSP_DIVERGED_BREAKDOWN;
    if (ksp_->reason) break;
    ksp_->ttol = ksp_->rnorm * allowed / (kLeeway * error);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A program's own test is taken at its word. With a null space the true residual need not be small.
PetscErrorCode Krylov::CouldMislead(bool *could) const {
  const bool is_preconditioned = ksp_->normtype == KSP_NORM_PRECONDITIONED || ksp_->normtype == KSP_NORM_NATURAL;
  PetscBool is_identity;
  MatNullSpace null_space, transposed_null_space;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare(AsObject(ksp_->pc), PCNONE, &is_identity));
  PetscCall(MatGetNullSpace(ksp_->pc->mat, &null_space));
  PetscCall(MatGetTransposeNullSpace(ksp_->pc->mat, &transposed_null_space));
  *could = system_->has_entries() && is_preconditioned && !is_identity && has_default_test() && !null_space &&
           !transposed_null_space;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Krylov::BuildSolution(Vec x, Vec *result) {
  PetscFunctionBegin;
  PetscCall(built_solution_.Provide(ksp_, &x));
  PetscCall(system_->FlushSolution());
  PetscCall(VecCopy(ksp_->vec_sol, x));
  PetscCall(Operands().WithArrays(system_->executor(), nullptr, x, x,
                                  [&](Scalar *, Scalar *, Scalar *own) { return Complete(own); }));
  if (result) *result = x;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Krylov::View(PetscViewer viewer) {
  PetscBool is_ascii;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare(AsObject(viewer), PETSCVIEWERASCII, &is_ascii));
  if (!is_ascii) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ViewMethod(viewer));
  if (has_solved_)
    PetscCall(PetscViewerASCIIPrintf(viewer, "  ran on the %s, with %s product and %s\n",
                                     kind().on_device ? "GPU" : "host",
                                     kind().has_own_product ? "Slant's fused" : "PETSc's",
                                     kind().has_jacobi               ? "a fused diagonal preconditioner"
                                     : kind().has_own_preconditioner ? "Slant's preconditioner"
                                                                     : "PCApply()"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Krylov::Report(PetscReal norm) {
  ksp_->rnorm = norm;
  return system_->WithSolution(false, [&]() -> PetscErrorCode {
    PetscCall(KSPLogResidualHistory(ksp_, norm));
    PetscCall(KSPLogErrorHistory(ksp_));
    return KSPMonitor(ksp_, ksp_->its, norm);
  });
}

PetscErrorCode Krylov::TestConvergence(PetscReal norm) {
  ksp_->rnorm = norm;
  return system_->WithSolution(false,
                               [&] { return ksp_->converged(ksp_, ksp_->its, norm, &ksp_->reason, ksp_->cnvP); });
}

PetscErrorCode Krylov::CheckFinite(PetscReal value) {
  if (std::isfinite(value)) return PETSC_SUCCESS;
  return system_->WithSolution(true, [&]() -> PetscErrorCode {
    PetscFunctionBegin;
    KSPCheckNorm(ksp_, value);
    PetscFunctionReturn(PETSC_SUCCESS);
  });
}

PetscErrorCode Krylov::Conclude(PetscInt iteration, PetscReal norm) {
  PetscFunctionBegin;
  CountTo(iteration);
  PetscCall(CheckFinite(norm));
  if (ksp_->reason) PetscFunctionReturn(PETSC_SUCCESS);
  if (ksp_->normtype == KSP_NORM_NONE) norm = 0;
  norm_before_ = std::exchange(last_norm_, norm);
  if (iteration > 0 || !resumes_) {
    PetscCall(Report(norm));
    PetscCall(TestConvergence(norm));
  }
  if (!ksp_->reason && ksp_->its >= ksp_->max_it) ksp_->reason = KSP_DIVERGED_ITS;
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool Krylov::ExpectsToGoOn() const {
  const bool seems_close = norm_before_ > 0 && last_norm_ * (last_norm_ / norm_before_) <= ksp_->ttol;
  return !seems_close && ksp_->its + 1 < ksp_->max_it;
}

} // namespace slant
