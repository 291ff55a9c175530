// Solves with slantamg.
#pragma once

#include "meshes.hpp"
#include "preconditioners.hpp"

namespace slant::test {

inline const std::string kAmg = "-pc_type slantamg -ksp_rtol 1e-8 -ksp_norm_type unpreconditioned -ksp_max_it 100 ";
inline const std::string kAmgCg = kAmg + "-ksp_type slantcg ", kAmgGmres = kAmg + "-ksp_type tgmres ";

// The solve must succeed, to a true residual of about 1e-8.
inline PetscInt IterationsOf(KSP ksp, Vec b) {
  const Outcome outcome = Solve(ksp, b);
  EXPECT_GT(outcome.reason, 0) << ViewOf(PcOf(ksp));
  EXPECT_LT(outcome.residual, 2e-8);
  return outcome.iterations;
}

inline PetscInt IterationsOf(KSP ksp) {
  Mat A;
  OK(KSPGetOperators(ksp, &A, nullptr));
  return IterationsOf(ksp, Rhs(A));
}

inline PetscInt AmgIterations(const Problem &problem, const std::string &options = kAmgCg) {
  return IterationsOf(MakeSolver(RealMatrix(problem), options));
}

inline bool Shows(PC pc, const std::string &text) { return ViewOf(pc).find(text) != std::string::npos; }
inline bool Shows(KSP ksp, const std::string &text) { return Shows(PcOf(ksp), text); }
inline double Complexity(KSP ksp) { return NumberIn(PcOf(ksp), "operator complexity: "); }

} // namespace slant::test
