#include "table.hpp"

namespace slant::bench {
namespace {

// Zero until a problem's first case is timed.
struct FirstCase {
  double seconds, iteration;
};

// A short solve loads the kernels; then a new solver is timed.
PetscErrorCode TimeSolve(const char *problem, const std::string &name, Mat A, FirstCase &first) {
  Vec x, b, r;
  KSP ksp;
  PetscInt iterations;
  PetscReal residual, norm;
  KSPConvergedReason reason;
  double setup, solve;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(VecDuplicate(b, &r));
  PetscCall(VecSet(b, 1));
  PetscCall(CreateSolver(name, A, &ksp));
  PetscCall(KSPSetTolerances(ksp, 1e-8, PETSC_DEFAULT, PETSC_DEFAULT, 35));
  PetscCall(KSPSolve(ksp, b, x));
  PetscCall(KSPDestroy(&ksp));

  PetscCall(CreateSolver(name, A, &ksp));
  PetscCall(Time(
      1, x, [&] { return KSPSetUp(ksp); }, &setup));
  PetscCall(Time(
      1, x, [&] { return KSPSolve(ksp, b, x); }, &solve));
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(KSPGetConvergedReason(ksp, &reason));
  PetscCall(MatResidual(A, b, x, r));
  PetscCall(VecNorm(r, NORM_2, &residual));
  PetscCall(VecNorm(b, NORM_2, &norm));
  const double iteration = solve / double(std::max<PetscInt>(iterations, 1));
  if (first.seconds == 0) first = {setup + solve, iteration};
  PetscCall(PetscPrintf(
      PETSC_COMM_WORLD, "| %s | %s | %.1f | %.1f | %.2f | %" PetscInt_FMT " | %.1f | %.2f | %.1e%s |\n", problem,
      name.c_str(), 1e3 * setup, 1e3 * solve, first.seconds / (setup + solve), iterations, 1e6 * iteration,
      first.iteration / iteration, double(residual / norm), reason < 0 ? ", not converged" : ""));
  PetscCall(KSPDestroy(&ksp));
  for (Vec *v : {&x, &b, &r}) PetscCall(VecDestroy(v));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode TimeSolves(const Run &run, const char *problem, Mat original) {
  FirstCase first{};

  PetscFunctionBeginUser;
  for (const std::string &name : run.cases) {
    Mat A;
    PetscCall(ConvertForCase(run, name, original, &A));
    PetscCall(TimeSolve(problem, name, A, first));
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode PrintSolves(const Run &run) {
  return PrintTable(
      run, "", {"setup, ms", "solve, ms", "times faster", "iterations", "iteration, us", "times faster", "residual"},
      [&](const char *problem, Mat A) { return TimeSolves(run, problem, A); });
}

} // namespace slant::bench
