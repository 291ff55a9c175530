// Solves with given options, for the solvers' tests.
#pragma once

#include "patterns.hpp"

namespace slant::test {

// TGMRES with Jacobi and a tolerance of 1e-10, unless the options say otherwise.
inline Solver MakeSolver(Mat A, const std::string &options) {
  const ScopedOptions scope("-ksp_type tgmres -pc_type jacobi -ksp_rtol 1e-10 " + options);
  Solver ksp;
  OK(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
  OK(KSPSetOperators(ksp, A, A));
  OK(KSPSetFromOptions(ksp));
  return ksp;
}

struct Outcome {
  Vector x;
  KSPConvergedReason reason;
  PetscInt iterations;
  PetscReal residual; // ||b - A x|| / ||b||
};

// Checks that every rank gets the same reason.
inline Outcome Solve(KSP ksp, Vec b, Vec guess = nullptr, bool transposed = false) {
  Outcome outcome{};
  Mat A;
  Vector r;
  PetscReal norm;
  OK(KSPGetOperators(ksp, &A, nullptr));
  OK(VecDuplicate(b, outcome.x.out()));
  OK(VecDuplicate(b, r.out()));
  if (guess) OK(VecCopy(guess, outcome.x));
  if (guess) OK(KSPSetInitialGuessNonzero(ksp, PETSC_TRUE));
  OK((transposed ? KSPSolveTranspose : KSPSolve)(ksp, b, outcome.x));
  OK(KSPGetConvergedReason(ksp, &outcome.reason));
  OK(KSPGetIterationNumber(ksp, &outcome.iterations));
  OK((transposed ? MatMultTranspose : MatMult)(A, outcome.x, r));
  OK(VecAYPX(r, -1, b));
  OK(VecNorm(r, NORM_2, &outcome.residual));
  OK(VecNorm(b, NORM_2, &norm));
  if (norm > 0) outcome.residual /= norm;

  int extremes[] = {outcome.reason, -outcome.reason};
  OK(MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_INT, MPI_MAX, PETSC_COMM_WORLD));
  EXPECT_EQ(extremes[0], -extremes[1]);
  return outcome;
}

inline Outcome Solve(Mat A, Vec b, const std::string &options) { return Solve(MakeSolver(A, options), b); }

// Fails for a solve that gave up, whose few iterations would meet any bound.
inline PetscInt IterationsToConverge(KSP ksp, Vec b) {
  const Outcome outcome = Solve(ksp, b);
  EXPECT_GT(outcome.reason, 0);
  return outcome.iterations;
}

inline Matrix Diagonal(PetscInt n, const std::function<double(PetscInt)> &value) {
  return Assembled(Banded(n, n, {0}, [=](PetscInt i, PetscInt) { return value(i); }), MATDIAADAPTIVE);
}

inline Vector Rhs(Mat A) { return RandomVector(A, Side::Rows, 1, nullptr); }

inline std::vector<PetscReal> History(Mat A, Vec b, const std::string &options) {
  const Solver ksp = MakeSolver(A, options);
  const PetscReal *norms;
  PetscInt count;
  OK(KSPSetResidualHistory(ksp, nullptr, 2000, PETSC_TRUE));
  const Outcome outcome = Solve(ksp, b);
  OK(KSPGetResidualHistory(ksp, &norms, &count));
  EXPECT_EQ(count, outcome.iterations + 1);
  return {norms, norms + count};
}

// A monitor must be called once an iteration, with the norm of the residual that it can build.
inline void ExpectTrueNormsInMonitor(KSP ksp, Vec b, double tolerance) {
  struct Monitor {
    double tolerance;
    PetscInt calls;
  } monitor{tolerance, 0};
  const auto compare = [](KSP self, PetscInt iteration, PetscReal norm, void *context) {
    Monitor &own = *static_cast<Monitor *>(context);
    Vector r;
    PetscReal true_norm;
    PetscCall(KSPBuildResidual(self, nullptr, nullptr, r.out()));
    PetscCall(VecNorm(r, NORM_2, &true_norm));
    EXPECT_NEAR(norm / true_norm, 1, own.tolerance);
    EXPECT_EQ(iteration, own.calls++);
    return kSuccess;
  };
  OK(KSPMonitorSet(ksp, compare, &monitor, nullptr));
  const Outcome outcome = Solve(ksp, b);
  OK(KSPMonitorCancel(ksp));
  EXPECT_EQ(monitor.calls, outcome.iterations + 1);
}

inline std::string ViewOf(KSP ksp) {
  return Printed(PETSC_COMM_WORLD, [&](PetscViewer viewer) { return KSPView(ksp, viewer); });
}

// A singular chain that knows its null space.
inline Matrix Neumann(PetscInt n) {
  const auto value = [=](PetscInt i, PetscInt j) { return i != j ? -1 : i == 0 || i == n - 1 ? 1 : 2; };
  Matrix A = Assembled(Banded(n, n, {-1, 0, 1}, value), MATDIAADAPTIVE);
  Owned<MatNullSpace, MatNullSpaceDestroy> constants;
  OK(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, constants.out()));
  OK(MatSetNullSpace(A, constants));
  OK(MatSetTransposeNullSpace(A, constants));
  return A;
}

} // namespace slant::test
