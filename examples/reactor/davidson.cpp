#include "davidson.hpp"

#include "objects.hpp"
#include "solver.hpp"
#include "subspace.hpp"

#include <cmath>

namespace {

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
  OwnedMat A;
  VecType type;
  PC pc;

  PetscFunctionBeginUser;
  PetscCall(VecGetType(system.volume, &type));
  PetscCall(CreateShell(system.groups * system.rows, type, &system, A.address()));
  PetscCall(SetOperation(A, MATOP_MULT, multiply));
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

// Takes the subspace's candidate in, and gives the best flux, its residual and the residual's relative norm.
PetscErrorCode Improve(const Multigroup &system, Vec source, Subspace &subspace, Pair &best, PetscReal *k, Vec residual,
                       PetscReal *error) {
  PetscReal scale;

  PetscFunctionBeginUser;
  PetscCall(ApplyLosses(system, subspace.candidate().x, subspace.candidate().Ax));
  PetscCall(subspace.Extend());
  if (source) {
    PetscCall(subspace.ExtractResponse(source, best));
    PetscCall(ApplyFission(system, Transposed::No, best.x, residual));
    PetscCall(VecAXPBYPCZ(residual, 1, -1, 1, source, best.Ax));
    PetscCall(VecNorm(source, NORM_2, &scale));
  } else {
    PetscCall(subspace.Extract(k, best));
    PetscCheck(std::isnormal(*k), PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED,
               "%s: there is no chain reaction: no fission neutron reaches a group that causes fission",
               system.name.c_str());
    PetscCall(ApplyFission(system, Transposed::No, best.x, residual));
    PetscCall(VecAXPY(residual, -*k, best.Ax));
    scale = std::abs(*k);
  }
  PetscCall(VecNorm(residual, NORM_2, error));
  *error /= scale;
  PetscFunctionReturn(kSuccess);
}

// Adds a little fission everywhere. That starts the iteration; and a guess may lie wholly in one of several separate
// cores, which need not be the most reactive.
PetscErrorCode SeedAllFuel(const Multigroup &system, Pair &work, Vec residual) {
  constexpr PetscReal kSeed = 1e-3; // of the best flux's losses
  PetscReal norm;

  PetscFunctionBeginUser;
  PetscCall(SetFlatFlux(system, work.x));
  PetscCall(ApplyFission(system, Transposed::No, work.x, work.Ax));
  PetscCall(VecNorm(work.Ax, NORM_2, &norm));
  PetscCall(VecAXPY(residual, kSeed / norm, work.Ax));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode PrintProgress(const Task &task, const Mode &mode, PetscReal error) {
  PetscFunctionBeginUser;
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "iteration %" PetscInt_FMT ", ", mode.iterations));
  if (!task.source) PetscCall(PetscPrintf(PETSC_COMM_WORLD, "k %.7f, ", double(mode.k)));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "residual %.1e\n", double(error)));
  PetscFunctionReturn(kSuccess);
}

} // namespace

int CountIterationVectors(const Deck &deck) {
  return 2 * Subspace::kCapacity + 8 + (deck.has_upscatter() ? 2 * kUpscatterRestart + 4 : 0);
}

PetscErrorCode IterationSettings::SetFromOptions() {
  PetscFunctionBeginUser;
  PetscOptionsBegin(PETSC_COMM_WORLD, nullptr, "Eigenvalue iteration", nullptr);
  PetscCall(PetscOptionsReal("-eigen_rtol", "Relative residual to reach", nullptr, tolerance, &tolerance,
                             &is_tolerance_fixed));
  PetscCall(PetscOptionsInt("-eigen_max_it", "Most iterations", nullptr, most_iterations, &most_iterations, nullptr));
  PetscOptionsEnd();
  PetscCall(progress.SetFromOptions());
  PetscCheck(tolerance > 0 && tolerance < 1, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-eigen_rtol must lie between 0 and 1, not %g", double(tolerance));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Iterate(Multigroup &system, const Task &task, IterationSettings &settings, Mode *mode) {
  Subspace subspace;
  Pair best, previous;
  OwnedVec residual;
  OwnedKSP upscatter;
  PetscReal error = 1;

  PetscFunctionBeginUser;
  PetscCall(subspace.Create(system));
  if (system.has_upscatter) PetscCall(CreateUpscatterSolver(system, upscatter.address()));
  for (OwnedVec *x : {&best.x, &best.Ax, &previous.x, &previous.Ax, &residual})
    PetscCall(CreateFlux(system, x->address()));
  if (task.guess) {
    PetscCall(VecCopy(task.guess, subspace.candidate().x));
    PetscCall(Improve(system, task.source, subspace, best, &mode->k, residual, &error));
  } else {
    PetscCall(task.source ? VecCopy(task.source, residual) : VecZeroEntries(residual));
  }

  while (!(error <= task.tolerance)) {
    PetscCheck(mode->iterations < settings.most_iterations, PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED,
               "%s: the %s iteration did not converge: its residual is %.1e after %" PetscInt_FMT " iterations",
               system.name.c_str(), task.source ? "source" : "eigenvalue", double(error), mode->iterations);
    ++mode->iterations;
    if (subspace.is_full()) PetscCall(subspace.Restart(best, previous));
    const Vec next = subspace.candidate().x;
    if (task.coarse) PetscCall(task.coarse->AddFission(system, residual));
    if (mode->iterations == 1 && !task.source) PetscCall(SeedAllFuel(system, previous, residual));
    PetscCall(upscatter ? SolveOrAbandon(upscatter, residual, next) : SweepGroups(system, residual, next));
    if (mode->iterations == 1 && task.after_first_step) PetscCall(task.after_first_step());
    std::swap(best, previous);
    PetscCall(Improve(system, task.source, subspace, best, &mode->k, residual, &error));
    if (!task.source) mode->dominance_ratio = std::max(mode->dominance_ratio, subspace.SecondEigenvalue() / mode->k);
    if (settings.progress.IsDue()) PetscCall(PrintProgress(task, *mode, error));
  }
  mode->flux = std::move(best.x);
  PetscFunctionReturn(kSuccess);
}
