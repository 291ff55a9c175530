// Solves with given options, for the solver's tests.
#pragma once

#include "support.hpp"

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

} // namespace slant::test
