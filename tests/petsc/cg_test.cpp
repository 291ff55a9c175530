// What is particular to KSPSLANTCG.
#include "solves.hpp"

namespace slant::test {
namespace {

TEST(Cg, ReachesTheAccuracyOfStockCg) {
  const Matrix A = RealMatrix(FivePoint(64, 4, -1, -1));
  const Outcome own = Solve(A, Ones(A), "-ksp_type slantcg -ksp_rtol 1e-15"),
                stock = Solve(A, Ones(A), "-ksp_type cg -ksp_rtol 1e-15");
  EXPECT_EQ(own.reason, KSP_CONVERGED_RTOL);
  EXPECT_LT(own.residual, 1.5 * stock.residual);
  EXPECT_LT(own.residual, 1e-12);
}

TEST(Cg, AToleranceOfZeroEndsWithTheAnswer) {
  const Matrix A = RealMatrix(FivePoint(6, 4, -1, -1));
  const Outcome outcome = Solve(A, Ones(A), "-ksp_type slantcg -ksp_rtol 0 -ksp_atol 0");
  EXPECT_GT(outcome.reason, 0);
  EXPECT_LT(outcome.residual, 1e-14);
}

TEST(Cg, EstimatesTheSpectrumAsStockDoes) {
  if (PETSC_VERSION_GE(3, 20, 0) && PETSC_VERSION_LT(3, 21, 0)) GTEST_SKIP() << "stock's estimates are wrong in 3.20";
  const Matrix A = RealMatrix(Diffusion(20));
  const auto spectrum = [&](const std::string &type) {
    const Solver ksp = MakeSolver(A, "-ksp_max_it 12 -ksp_type " + type);
    std::vector<PetscReal> real(14), imaginary(12);
    PetscInt count;
    OK(KSPSetComputeSingularValues(ksp, PETSC_TRUE));
    Solve(ksp, Rhs(A));
    OK(KSPComputeEigenvalues(ksp, 12, real.data(), imaginary.data(), &count));
    OK(KSPComputeExtremeSingularValues(ksp, &real[12], &real[13]));
    EXPECT_EQ(count, 12);
    return real;
  };
  const std::vector<PetscReal> own = spectrum("slantcg"), stock = spectrum("cg");
  for (std::size_t k = 0; k < own.size(); ++k) EXPECT_NEAR(own[k] / stock[k], 1, 1e-8) << k;
}

TEST(Cg, StopsAtAnIndefiniteMatrixWithTheLastGoodIterate) {
  const Matrix A = RealMatrix(FivePoint(20, 3.5, -1, -1));
  const Outcome own = Solve(A, Rhs(A), "-ksp_type slantcg"), stock = Solve(A, Rhs(A), "-ksp_type cg");
  EXPECT_EQ(own.reason, KSP_DIVERGED_INDEFINITE_MAT);
  EXPECT_EQ(own.iterations, stock.iterations);
  EXPECT_LT(Distance(own.x, stock.x), 1e-10);
}

TEST(Cg, AnIndefinitePreconditionerIsNoConvergence) {
  // Here r' M^-1 r is zero from the start, which stock takes for convergence.
  const Matrix A = RealMatrix(Banded(8, 8, {0}, [](PetscInt i, PetscInt) { return i % 2 ? 1 : -1; }));
  EXPECT_EQ(Solve(A, Ones(A), "-ksp_type slantcg").reason, KSP_DIVERGED_INDEFINITE_PC);
}

TEST(Cg, SolvesNegativeDefiniteSystems) {
  const Matrix A = RealMatrix(FivePoint(20, -4, 1, 1));
  for (const std::string pc : {"none", "jacobi"})
    EXPECT_LT(Solve(A, Rhs(A), "-ksp_type slantcg -pc_type " + pc).residual, 1e-9);
}

#ifdef PETSC_USE_COMPLEX
TEST(Cg, SolvesHermitianAndComplexSymmetricSystems) {
  const Matrix hermitian = RealMatrix(FivePoint(20, 4.5, -1, -1)), skew = RealMatrix(FivePoint(20, 0, -0.2, 0.2));
  OK(MatAXPY(hermitian, PETSC_i, skew, SAME_NONZERO_PATTERN));
  EXPECT_LT(Solve(hermitian, Rhs(hermitian), "-ksp_type slantcg").residual, 1e-9);

  const Matrix damped_wave = RealMatrix(FivePoint(20, 3.5, -1, -1));
  OK(MatShift(damped_wave, 0.3 * PETSC_i));
  const Solver ksp = MakeSolver(damped_wave, "-ksp_type slantcg");
  OK(KSPCGSetType(ksp, KSP_CG_SYMMETRIC));
  EXPECT_LT(Solve(ksp, Rhs(damped_wave)).residual, 1e-9);
}
#endif

} // namespace
} // namespace slant::test
