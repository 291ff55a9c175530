#include "table.hpp"

#include <random>

namespace slant::bench {
namespace {

// Each entry off the diagonal grows or shrinks by 5%, and the diagonal keeps the sum of its row.
PetscErrorCode Perturb(Mat original, Mat *changed) {
  std::minstd_rand random; // NOLINT(cert-msc*): every run must time the same matrix
  std::bernoulli_distribution grows;
  PetscInt first, end;

  PetscFunctionBeginUser;
  PetscCall(MatDuplicate(original, MAT_DO_NOT_COPY_VALUES, changed));
  PetscCall(MatGetOwnershipRange(original, &first, &end));
  for (PetscInt i = first; i < end; ++i) {
    PetscInt length;
    const PetscInt *columns;
    const PetscScalar *old;
    PetscScalar added = 0;
    PetscCall(MatGetRow(original, i, &length, &columns, &old));
    std::vector<PetscScalar> values(old, old + length);
    for (PetscInt k = 0; k < length; ++k) {
      if (columns[k] != i) values[k] *= grows(random) ? 1.05 : 0.95;
      added += values[k] - old[k];
    }
    for (PetscInt k = 0; k < length; ++k)
      if (columns[k] == i) values[k] -= added;
    PetscCall(MatSetValues(*changed, 1, &i, length, columns, values.data(), INSERT_VALUES));
    PetscCall(MatRestoreRow(original, i, &length, &columns, &old));
  }
  PetscCall(MatAssemblyBegin(*changed, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*changed, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(kSuccess);
}

struct Outcome {
  double setup;
  PetscInt iterations;
};

PetscErrorCode SetUpAndSolve(KSP ksp, Mat original, Mat A, Outcome *outcome) {
  OwnedVec x, b;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, x.address(), b.address()));
  PetscCall(SetRightHandSide(original, b));
  PetscCall(MatMult(A, b, x));           // brings the values to the device
  PetscCall(KSPSetOperators(ksp, A, A)); // or an older PETSc leaves the setup to the solve
  PetscCall(Time(
      1, x, [&] { return KSPSetUp(ksp); }, &outcome->setup));
  PetscCall(KSPSolve(ksp, b, x));
  PetscCall(KSPGetIterationNumber(ksp, &outcome->iterations));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode TimeReuse(const Run &run, const char *problem, Mat original) {
  OwnedMat changed;

  PetscFunctionBeginUser;
  PetscCall(Perturb(original, changed.address()));
  for (const std::string &name : run.cases) {
    OwnedMat A;
    OwnedKSP ksp;
    Outcome first, later, fresh;
    PetscCall(ConvertForCase(run, name, original, A.address()));
    PetscCall(AttachNullSpaces(original, A));
    PetscCall(CreateSolver(name, A, ksp.address()));
    PetscCall(SetUpAndSolve(ksp, original, A, &first));
    PetscCall(MatCopy(changed, A, SAME_NONZERO_PATTERN));
    PetscCall(SetUpAndSolve(ksp, original, A, &later));
    ksp = {};
    PetscCall(CreateSolver(name, A, ksp.address()));
    PetscCall(SetUpAndSolve(ksp, original, A, &fresh));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                          "| %s | %s | %.1f | %.1f | %.2f | %" PetscInt_FMT " | %" PetscInt_FMT " |\n", problem,
                          name.c_str(), 1e3 * fresh.setup, 1e3 * later.setup, later.setup / fresh.setup,
                          fresh.iterations, later.iterations));
  }
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode PrintReuse(const Run &run) {
  return PrintTable(run, "", {"fresh setup, ms", "later setup, ms", "share", "iterations, fresh", "iterations, later"},
                    [&](const char *problem, Mat A) { return TimeReuse(run, problem, A); });
}

} // namespace slant::bench
