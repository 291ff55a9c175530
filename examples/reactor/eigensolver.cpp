#include "eigensolver.hpp"

#include "solver.hpp"
#include "subspace.hpp"

#include <cmath>

namespace {

// The function type that MatShellSetOperation() takes, which differs between PETSc's versions.
template <class Operation>
Operation OperationOf(PetscErrorCode (*)(Mat, MatOperation, Operation));
using ShellOperation = decltype(OperationOf(MatShellSetOperation));

constexpr int kUpscatterRestart = 20;

// With up-scatter one sweep is too rough a solve, so it becomes the preconditioner of flexible GMRES on A.
PetscErrorCode CreateUpscatterSolver(Multigroup &system, KSP *ksp) {
  PetscErrorCode (*multiply)(Mat, Vec, Vec) = [](Mat A, Vec x, Vec y) {
    Multigroup *context;
    PetscCall(MatShellGetContext(A, &context));
    return ApplyLosses(*context, x, y);
  };
  const auto sweep = [](PC pc, Vec b, Vec x) {
    Multigroup *context;
    PetscCall(PCShellGetContext(pc, &context));
    return SweepGroups(*context, b, x);
  };
  const PetscInt rows = system.groups * system.cells;
  OwnedMat A;
  VecType type;
  PC pc;

  PetscFunctionBeginUser;
  PetscCall(MatCreateShell(PETSC_COMM_WORLD, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE, &system, A.address()));
  PetscCall(MatShellSetOperation(A, MATOP_MULT, reinterpret_cast<ShellOperation>(multiply)));
  PetscCall(VecGetType(system.volume, &type));
  PetscCall(MatShellSetVecType(A, type));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp));
  PetscCall(KSPSetOptionsPrefix(*ksp, "upscatter_"));
  PetscCall(KSPSetOperators(*ksp, A, A));
  PetscCall(KSPSetType(*ksp, KSPFGMRES));
  PetscCall(KSPGMRESSetRestart(*ksp, kUpscatterRestart));
  PetscCall(KSPSetTolerances(*ksp, 0.1, PETSC_DEFAULT, PETSC_DEFAULT, 5 * kUpscatterRestart));
  PetscCall(KSPGetPC(*ksp, &pc));
  PetscCall(PCSetType(pc, PCSHELL));
  PetscCall(PCShellSetContext(pc, &system));
  PetscCall(PCShellSetApply(pc, sweep));
  PetscCall(KSPSetFromOptions(*ksp));
  PetscFunctionReturn(kSuccess);
}

// Only the fundamental mode has one sign throughout.
PetscErrorCode MakePositive(const char *name, Vec flux, PetscReal tolerance) {
  PetscReal least, most;

  PetscFunctionBeginUser;
  PetscCall(VecMin(flux, nullptr, &least));
  PetscCall(VecMax(flux, nullptr, &most));
  if (-least > most) PetscCall(VecScale(flux, -1));
  PetscCheck(std::min(-least, most) <= 10 * std::sqrt(tolerance) * std::max(-least, most), PETSC_COMM_WORLD,
             PETSC_ERR_NOT_CONVERGED, "%s: the eigenvalue iteration found a flux that changes sign; lower -ksp_rtol",
             name);
  PetscFunctionReturn(kSuccess);
}

} // namespace

int CountEigenVectors(const Deck &deck) {
  return 2 * Subspace::kCapacity + 6 + (deck.has_upscatter() ? 2 * kUpscatterRestart + 4 : 0);
}

PetscErrorCode EigenSettings::SetFromOptions() {
  PetscFunctionBeginUser;
  PetscOptionsBegin(PETSC_COMM_WORLD, nullptr, "Eigenvalue iteration", nullptr);
  PetscCall(PetscOptionsReal("-eigen_rtol", "Relative residual to reach", nullptr, tolerance, &tolerance, nullptr));
  PetscCall(PetscOptionsInt("-eigen_max_it", "Most iterations", nullptr, most_iterations, &most_iterations, nullptr));
  PetscOptionsEnd();
  PetscCall(progress.SetFromOptions());
  PetscCheck(tolerance > 0 && tolerance < 1, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-eigen_rtol must lie between 0 and 1, not %g", double(tolerance));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode FindFundamentalMode(Multigroup &system, const EigenSettings &settings, Mode *mode) {
  const char *name = system.name.c_str();
  Subspace subspace;
  Pair best, previous;
  OwnedVec residual;
  OwnedKSP upscatter;
  Progress progress = settings.progress;
  PetscReal error = 1;

  PetscFunctionBeginUser;
  PetscCall(subspace.Create(system));
  if (system.has_upscatter) PetscCall(CreateUpscatterSolver(system, upscatter.address()));
  for (OwnedVec *x : {&best.x, &best.Ax, &previous.x, &previous.Ax, &residual})
    PetscCall(CreateFlux(system, x->address()));
  PetscCall(VecSet(best.x, 1));
  PetscCall(ApplyFission(system, Transposed::No, best.x, residual));

  while (!(error <= settings.tolerance)) {
    PetscCheck(mode->iterations < settings.most_iterations, PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED,
               "%s: the eigenvalue iteration did not converge: its residual is %.1e after %" PetscInt_FMT " iterations",
               name, double(error), mode->iterations);
    ++mode->iterations;
    if (subspace.is_full()) PetscCall(subspace.Restart(best, previous));
    const Pair &next = subspace.candidate();
    PetscCall(upscatter ? SolveOrAbandon(upscatter, residual, next.x) : SweepGroups(system, residual, next.x));
    if (mode->iterations == 1) PetscCall(RefuseUnreadOptions()); // every solver has now been used
    PetscCall(ApplyLosses(system, next.x, next.Ax));
    PetscCall(subspace.Extend());
    std::swap(best, previous);
    PetscCall(subspace.Extract(&mode->k, best));
    PetscCheck(std::isnormal(mode->k), PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED,
               "%s: there is no chain reaction: no fission neutron reaches a group that causes fission", name);
    PetscCall(ApplyFission(system, Transposed::No, best.x, residual));
    PetscCall(VecAXPY(residual, -mode->k, best.Ax));
    PetscCall(VecNorm(residual, NORM_2, &error));
    error /= std::abs(mode->k);
    if (progress.IsDue())
      PetscCall(PetscPrintf(PETSC_COMM_WORLD, "iteration %" PetscInt_FMT ", k %.7f, residual %.1e\n", mode->iterations,
                            double(mode->k), double(error)));
  }
  PetscCall(MakePositive(name, best.x, settings.tolerance));
  mode->flux = std::move(best.x);
  PetscFunctionReturn(kSuccess);
}
