// Solves with -ksp_type slant.
#pragma once

#include "meshes.hpp"
#include "preconditioners.hpp"

#include <gmock/gmock.h>

namespace slant::test {

using testing::HasSubstr;

// These systems are small, so the GPU must be asked for.
inline std::string WhereToSolve() { return TestsGpu() ? "-ksp_slant_location gpu " : ""; }

// `prepare` is what the program does before it reads the options.
inline Solver Automatic(Mat A, Mat P, const std::string &options = "", const std::function<void(KSP)> &prepare = {}) {
  const ScopedOptions scope("-ksp_type slant -ksp_rtol 1e-8 " + WhereToSolve() + options);
  Solver ksp;
  OK(KSPCreate(PetscObjectComm(reinterpret_cast<PetscObject>(A)), ksp.out()));
  OK(KSPSetOperators(ksp, A, P));
  if (prepare) prepare(ksp);
  OK(KSPSetFromOptions(ksp));
  OK(KSPSetUp(ksp));
  return ksp;
}

inline Solver Automatic(Mat A, const std::string &options = "") { return Automatic(A, A, options); }

inline Matrix Stock(const Problem &problem) { return RealMatrix(problem, MATAIJ); }

// As "cg multigrid".
inline std::string ChoiceOf(KSP ksp) {
  KSPSlantMethod method;
  KSPSlantPreconditioner preconditioner;
  OK(KSPSlantGetChoice(ksp, nullptr, &method, &preconditioner));
  return std::string(KSPSlantMethods[method]) + " " + KSPSlantPreconditioners[preconditioner];
}

// For a right-hand side in the matrix's range. Returns the iterations.
inline PetscInt ExpectSolves(KSP ksp, bool transposed = false) {
  Mat A;
  OK(KSPGetOperators(ksp, &A, nullptr));
  const Outcome outcome = Solve(ksp, transposed ? Rhs(A) : Times(A, Rhs(A)), nullptr, transposed);
  EXPECT_GT(outcome.reason, 0) << ViewOf(ksp);
  EXPECT_LE(outcome.residual, 1.01e-8);
  return outcome.iterations;
}

} // namespace slant::test
