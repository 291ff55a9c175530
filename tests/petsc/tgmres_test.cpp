// KSPTGMRES against KSPGMRES, and on the systems that break GMRES.
#include "solves.hpp"

#include <gmock/gmock.h>

#include <limits>

namespace slant::test {
namespace {

using testing::HasSubstr;

// Runs with each precision of the basis.
class Tgmres : public testing::TestWithParam<const char *> {
protected:
  static std::string Own(const std::string &options = "") {
    return std::string("-ksp_tgmres_basis ") + GetParam() + " " + options;
  }
  static bool IsSingle() { return std::string(GetParam()) == "single"; }

  const Matrix A = Assembled("convdiff3d:11", MATDIAADAPTIVE);
  const Vector b = RandomVector(A, Side::Rows, 1, nullptr);
};
INSTANTIATE_TEST_SUITE_P(, Tgmres, testing::Values("double", "single"),
                         [](const auto &test) { return std::string(test.param); });

TEST_P(Tgmres, FollowsTheResidualsOfGmres) {
  for (const VecType vectors : VectorTypes())
    for (const std::string options :
         {"", "-ksp_pc_side right", "-ksp_gmres_restart 1 -ksp_max_it 20", "-ksp_gmres_restart 7",
          "-pc_type none -ksp_gmres_restart 100 -ksp_rtol 1e-5", "-ksp_pc_side symmetric"}) {
      SCOPED_TRACE(options + " with " + vectors);
      const Vector rhs = RandomVector(A, Side::Rows, 1, vectors);
      const std::vector<PetscReal> own = History(A, rhs, Own(options)),
                                   stock = History(A, rhs, "-ksp_type gmres " + options);
      ASSERT_NEAR(double(own.size()), double(stock.size()), 1);
      for (std::size_t k = 0; k < std::min(own.size(), stock.size()); ++k) ASSERT_NEAR(own[k] / stock[k], 1, 0.02) << k;
    }
}

TEST_P(Tgmres, CrossesEveryGroupOfColumnsOnManyRows) {
  const PetscInt n = OnGpu() ? 140001 : 20001;
  const Problem chain = Banded(n, n, {-1, 0, 1}, [](PetscInt i, PetscInt j) { return i == j ? 2.001 : -1; });
  const Matrix large = Assembled(chain, MATDIAADAPTIVE), stock = Assembled(chain, MATAIJ);
  const std::string options = "-ksp_gmres_restart 135 -ksp_max_it 140";
  EXPECT_LT(
      Distance(Solve(large, Rhs(large), Own(options)).x, Solve(stock, Rhs(stock), "-ksp_type gmres " + options).x),
      1e-5);
}

TEST_P(Tgmres, SolvesTransposedSystems) {
  for (const char *options : {"", "-ksp_pc_side right", "-ksp_tgmres_flexible"}) {
    const Outcome outcome = Solve(MakeSolver(A, Own(options)), b, nullptr, true);
    EXPECT_GT(outcome.reason, 0);
    EXPECT_LT(outcome.residual, 1e-9) << options;
  }
}

TEST_P(Tgmres, ReachesTwelveDigitsWithOneReductionAnIteration) {
  const int before = EventCount("SlantProject");
  const Outcome outcome = Solve(A, b, Own("-ksp_rtol 1e-12 -ksp_pc_side right"));
  EXPECT_EQ(outcome.reason, KSP_CONVERGED_RTOL);
  EXPECT_LE(outcome.residual, 1e-12);
  EXPECT_EQ(EventCount("SlantProject") - before, outcome.iterations);
}

TEST_P(Tgmres, TheFlexibleVariantTakesAnInnerSolver) {
  const std::string inner = "-pc_type ksp -ksp_ksp_type bcgs -ksp_ksp_rtol 0.2 -ksp_pc_type jacobi -ksp_rtol 1e-5 ";
  const auto solve = [&](const std::string &options) {
    const ScopedOptions scope(inner); // the inner solver may read them late
    return Solve(A, b, inner + options);
  };
  const Outcome own = solve(Own("-ksp_tgmres_flexible"));
  EXPECT_LE(own.residual, 1e-5);
  EXPECT_NEAR(own.iterations, solve("-ksp_type fgmres").iterations, 1);
  const Vector x = Rhs(A);
  EXPECT_THAT(ErrorOf([&] { return KSPSolve(MakeSolver(A, "-ksp_tgmres_flexible -ksp_pc_side left"), b, x); }),
              HasSubstr("right preconditioning"));
}

TEST_P(Tgmres, TrivialSystemsEndAtOnce) {
  const Vector zero = Rhs(A);
  OK(VecSet(zero, 0));
  const Outcome of_zero = Solve(A, zero, Own());
  EXPECT_EQ(of_zero.reason, KSP_CONVERGED_ATOL);
  EXPECT_EQ(of_zero.iterations, 0);
  EXPECT_EQ(of_zero.residual, 0);

  const Vector product = Rhs(A);
  OK(MatMult(A, b, product));
  const Outcome of_exact_guess = Solve(MakeSolver(A, Own()), product, b);
  EXPECT_GT(of_exact_guess.reason, 0);
  EXPECT_EQ(of_exact_guess.iterations, 0);

  for (const PetscInt n : {1, 2, 500})
    for (const std::string norm : {"preconditioned", "none"}) {
      const Matrix twice = Diagonal(n, [](PetscInt) { return 2; });
      const Outcome outcome = Solve(twice, Rhs(twice), Own("-pc_type none -ksp_rtol 1e-6 -ksp_norm_type " + norm));
      EXPECT_GT(outcome.reason, 0);
      EXPECT_LE(outcome.iterations, IsSingle() && norm == "none" ? 4 : 1);
      EXPECT_LT(outcome.residual, IsSingle() ? 1e-7 : 1e-15);
    }
}

TEST_P(Tgmres, ARestartPastTheSizeIsFullGmres) {
  const Matrix small = Assembled(Banded(12, 12, {-11, 1}, [](PetscInt, PetscInt) { return 1; }), MATDIAADAPTIVE);
  const Outcome outcome = Solve(small, Rhs(small), Own("-pc_type none -ksp_gmres_restart 1000000"));
  EXPECT_LE(outcome.residual, 1e-10);
  EXPECT_LE(outcome.iterations, IsSingle() ? 24 : 12);
}

TEST_P(Tgmres, TheIterationLimitKeepsThePartialCycle) {
  for (const std::string options : {"-ksp_max_it 0", "-ksp_max_it 37", "-ksp_max_it 5 -ksp_norm_type none"}) {
    const Outcome own = Solve(A, b, Own(options)), stock = Solve(A, b, "-ksp_type gmres " + options);
    EXPECT_EQ(own.reason, stock.reason) << options;
    EXPECT_EQ(own.iterations, stock.iterations);
    EXPECT_LT(Distance(own.x, stock.x), 1e-6);
  }
}

TEST_P(Tgmres, NanIsReported) {
  const PetscReal nan = std::numeric_limits<PetscReal>::quiet_NaN();
  const Matrix spoiled = Diagonal(300, [=](PetscInt i) { return i == 7 ? nan : 1; });
  EXPECT_EQ(Solve(spoiled, Rhs(spoiled), Own("-pc_type none")).reason, KSP_DIVERGED_NANORINF);
  SetEntry(b, 3, nan);
  EXPECT_EQ(Solve(A, b, Own()).reason, KSP_DIVERGED_NANORINF);
}

TEST_P(Tgmres, AFailedPreconditionerIsReported) {
  const Matrix singular = Assembled(Banded(300, 300, {0}, [](PetscInt i, PetscInt) { return i != 7; }), MATAIJ);
  for (const std::string side : {"left", "right"})
    EXPECT_EQ(Solve(singular, Rhs(singular), Own("-pc_type bjacobi -ksp_pc_side " + side)).reason,
              KSP_DIVERGED_PC_FAILED);
}

TEST_P(Tgmres, SingularSystemsEndPromptly) {
  for (const int distinct : {1, 5}) {
    const Matrix singular = Diagonal(300, [=](PetscInt i) { return i % distinct; });
    const Outcome outcome = Solve(singular, Rhs(singular), Own("-pc_type none"));
    EXPECT_EQ(outcome.reason, KSP_DIVERGED_BREAKDOWN);
    EXPECT_LT(outcome.iterations, 150);
    EXPECT_LE(outcome.residual, 1);
  }
}

TEST_P(Tgmres, RemovesANullSpace) {
  const Matrix neumann = Neumann(60);
  const std::string options = "-ksp_gmres_restart 60";
  const Outcome own = Solve(neumann, Rhs(neumann), Own(options));
  EXPECT_GT(own.reason, 0);
  EXPECT_LT(Distance(own.x, Solve(neumann, Rhs(neumann), "-ksp_type gmres " + options).x), 1e-6);
}

TEST_P(Tgmres, StaysOrthogonalAtConditionNumber1e12) {
  constexpr PetscInt n = 80; // an orthogonal basis spans everything after n steps
  const Matrix graded = Diagonal(n, [](PetscInt i) { return std::pow(1e-12, double(i) / (n - 1)); });
  const Outcome outcome = Solve(graded, Rhs(graded), Own("-pc_type none -ksp_gmres_restart 80 -ksp_rtol 1e-12"));
  EXPECT_EQ(outcome.reason, KSP_CONVERGED_RTOL);
  EXPECT_LE(outcome.residual, 1e-12);
  EXPECT_LE(outcome.iterations, (IsSingle() ? 6 : 4) * n);
  const Outcome one_cycle = Solve(graded, Rhs(graded), "-pc_type none -ksp_gmres_restart 80 -ksp_max_it 80");
  EXPECT_LT(one_cycle.residual, 1e-3);
}

TEST_P(Tgmres, AResidualAtTheRoundingFloorIsConverged) {
  const Outcome outcome = Solve(A, b, Own("-ksp_rtol 1e-19 -ksp_pc_side right"));
  EXPECT_EQ(outcome.reason, KSP_CONVERGED_HAPPY_BREAKDOWN);
  EXPECT_LT(outcome.iterations, 400);
  EXPECT_LT(outcome.residual, 1e-14);

  const auto laplacian = [](PetscInt i, PetscInt j) { return i == j ? 2 : -1; };
  const Matrix chain = Assembled(Banded(100000, 100000, {-1, 0, 1}, laplacian), MATAIJ);
  const Vector load = Rhs(chain);
  OK(VecShift(load, 1));
  for (const char *side : {"left", "right"}) {
    const Outcome floor = Solve(chain, load, Own("-pc_type bjacobi -ksp_rtol 1e-14 -ksp_pc_side ") + side);
    EXPECT_GT(floor.reason, 0) << side;
    EXPECT_LT(floor.iterations, 100) << side;
    EXPECT_LT(floor.residual, 1e-5) << side;
  }
}

TEST_P(Tgmres, AnInexactOperatorConvergesAsFarAsItCan) {
  Matrix noisy;
  PetscInt rows;
  OK(MatGetLocalSize(A, &rows, nullptr));
  OK(MatCreateShell(PETSC_COMM_WORLD, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE, Mat(A), noisy.out()));
  PetscErrorCode (*const multiply)(Mat, Vec, Vec) = [](Mat shell, Vec x, Vec y) {
    static int calls = 0;
    Mat exact;
    PetscCall(MatShellGetContext(shell, &exact));
    PetscCall(MatMult(exact, x, y));
    return VecScale(y, 1 + 1e-4 * Noise(++calls, 0));
  };
  OK(MatShellSetOperation(noisy, MATOP_MULT, reinterpret_cast<void (*)()>(multiply)));
  const std::string options = "-pc_type none -ksp_gmres_restart 200 -ksp_rtol 5e-6 ";
  EXPECT_GT(Solve(noisy, b, Own(options + "-ksp_tgmres_verify false")).reason, 0);
  const Outcome outcome = Solve(noisy, b, Own(options));
  EXPECT_GT(outcome.reason, 0);
  EXPECT_LT(outcome.residual, 1e-3);
  EXPECT_NEAR(outcome.iterations, Solve(noisy, b, "-ksp_type gmres " + options).iterations, 2);
}

TEST_P(Tgmres, AsksAProgramsTestOnceAnIterationAndObeysIt) {
  const Solver ksp = MakeSolver(A, Own("-ksp_gmres_restart 4"));
  PetscInt calls = 0;
  const auto tenth = [](KSP, PetscInt iteration, PetscReal, KSPConvergedReason *reason, void *count) {
    EXPECT_EQ(iteration, (*static_cast<PetscInt *>(count))++);
    *reason = *static_cast<PetscInt *>(count) == 10 ? KSP_CONVERGED_RTOL : KSP_CONVERGED_ITERATING;
    return kSuccess;
  };
  OK(KSPSetConvergenceTest(ksp, tenth, &calls, nullptr));
  const Outcome outcome = Solve(ksp, b);
  EXPECT_EQ(outcome.reason, KSP_CONVERGED_RTOL);
  EXPECT_EQ(outcome.iterations, 9);
}

TEST_P(Tgmres, TheFlexibleVariantLetsTheProgramModifyItsPreconditioner) {
  const auto solve = [&](const std::string &options) {
    const Solver ksp = MakeSolver(A, options + " -pc_type lusgs -ksp_gmres_restart 5 -ksp_max_it 12");
    std::vector<PetscInt> calls;
    const auto modify = [](KSP self, PetscInt total, PetscInt in_cycle, PetscReal, void *log) {
      static_cast<std::vector<PetscInt> *>(log)->push_back(100 * total + in_cycle);
      PC pc;
      PetscCall(KSPGetPC(self, &pc));
      return PCLUSGSSetOmega(pc, total % 2 ? 0.5 : 1.2);
    };
#if PETSC_VERSION_LT(3, 25, 0)
    OK(KSPFGMRESSetModifyPC(ksp, modify, &calls, nullptr));
#else
    OK(KSPFlexibleSetModifyPC(ksp, modify, &calls, nullptr));
#endif
    Vector x = Solve(ksp, b).x;
    return std::pair{calls, std::move(x)};
  };
  const auto own = solve(Own("-ksp_tgmres_flexible")), stock = solve("-ksp_type fgmres");
  EXPECT_EQ(own.first, stock.first);
  EXPECT_LT(Distance(own.second, stock.second), 1e-6);
}

TEST_P(Tgmres, APreconditionerThatFailsOnOneRankIsReportedAfterANormOfB) {
  const Problem problem{4, 4, 1, [](PetscInt i, Row &row) {
                          row = std::vector<Row>{{{0, 2}, {2, 1}}, {{1, 4}}, {{0, 1}, {2, 0}}, {{3, 1}}}[i];
                        }};
  const Matrix singular_block = Assembled(problem, MATAIJ);
  const Vector rhs = Rhs(singular_block);
  PetscReal cached;
  OK(VecNorm(rhs, NORM_2, &cached));
  const Outcome outcome = Solve(singular_block, rhs, Own("-pc_type bjacobi -ksp_pc_side right"));
  EXPECT_EQ(outcome.reason == KSP_DIVERGED_PC_FAILED, Ranks() > 1);
}

TEST_P(Tgmres, MonitorsCanBuildTheSolution) {
  for (const char *options : {"-ksp_pc_side right -ksp_gmres_restart 9", "-ksp_tgmres_flexible"})
    ExpectTrueNormsInMonitor(MakeSolver(A, Own(options) + " -ksp_rtol 1e-5"), b, 1e-2);
}

TEST_P(Tgmres, EstimatesTheSpectrum) {
  const Matrix three_values = Diagonal(300, [](PetscInt i) { return 1 + i % 3 * 2; });
  const Solver ksp = MakeSolver(three_values, Own("-pc_type none -ksp_rtol 1e-5"));
  PetscReal largest, smallest, real[3], imaginary[3];
  PetscInt count;
  OK(KSPSetComputeSingularValues(ksp, PETSC_TRUE));
  Solve(ksp, Rhs(three_values));
  OK(KSPComputeExtremeSingularValues(ksp, &largest, &smallest));
  OK(KSPComputeEigenvalues(ksp, 3, real, imaginary, &count));
  EXPECT_NEAR(largest / smallest, 5, 1e-5);
  ASSERT_EQ(count, 3);
  for (int k = 0; k < 3; ++k) {
    EXPECT_NEAR(real[k], 1 + 2 * k, 1e-5);
    EXPECT_NEAR(imaginary[k], PetscDefined(USE_COMPLEX) ? real[k] / 2 : 0, 1e-5);
  }
}

TEST_P(Tgmres, AShortLastCycleDoesNotSpoilTheEstimates) {
  const auto condition = [&](const std::string &options) {
    const Solver ksp = MakeSolver(A, "-ksp_gmres_restart 300 -ksp_rtol 3e-7 " + options);
    PetscReal largest, smallest;
    OK(KSPSetComputeSingularValues(ksp, PETSC_TRUE));
    Solve(ksp, b);
    OK(KSPComputeExtremeSingularValues(ksp, &largest, &smallest));
    return largest / smallest;
  };
  EXPECT_NEAR(condition(Own()) / condition("-ksp_type gmres"), 1, 0.05);
}

TEST_P(Tgmres, CyclesThatFallShortButGainGoOn) {
  const std::string inexact = "-pc_type ksp -ksp_ksp_type bcgs -ksp_ksp_rtol 0.05 -ksp_pc_type jacobi ";
  const ScopedOptions scope(inexact);
  EXPECT_LT(Solve(A, b, Own(inexact)).residual, 1e-8);
}

TEST_P(Tgmres, TimeStepsReuseEarlierSolutions) {
  const Solver ksp = MakeSolver(A, Own("-ksp_guess_type fischer -ksp_guess_fischer_model 1,5 -ksp_pc_side right"));
  const Vector other = RandomVector(A, Side::Rows, 2, nullptr);
  const PetscInt first = Solve(ksp, b).iterations;
  Solve(ksp, other);
  OK(VecAXPY(other, 0.3, b));
  const Outcome outcome = Solve(ksp, other);
  EXPECT_LE(outcome.residual, 1e-10);
  EXPECT_LT(outcome.iterations, first / 4);
}

TEST_P(Tgmres, OneSolverFollowsChangesOfRestartAndSize) {
  const Solver ksp = MakeSolver(A, Own());
  PetscInt restart;
  OK(KSPGMRESSetRestart(ksp, 3));
  const PetscInt short_cycles = Solve(ksp, b).iterations;
  OK(KSPGMRESSetRestart(ksp, 50));
  OK(KSPGMRESGetRestart(ksp, &restart));
  EXPECT_EQ(restart, 50);
  EXPECT_LT(Solve(ksp, b).iterations, short_cycles);
  EXPECT_THAT(ViewOf(ksp), HasSubstr(std::string("restart=50, ") + GetParam() + " precision basis on the " +
                                     (OnGpu() ? "GPU" : "host")));
  EXPECT_THAT(ErrorOf([&] { return KSPGMRESSetRestart(ksp, 0); }), HasSubstr("Restart 0"));

  const Matrix larger = Assembled("convdiff3d:13", MATAIJ);
  OK(KSPReset(ksp));
  OK(KSPSetOperators(ksp, larger, larger));
  EXPECT_LT(Solve(ksp, Rhs(larger)).residual, 1e-9);
}

TEST_P(Tgmres, AGenerousRestartCostsOnlyTheColumnsThatAreUsed) {
  const Matrix huge = Diagonal(1000000, [](PetscInt i) { return 1 + i % 5; });
  const Outcome outcome =
      Solve(huge, Rhs(huge), Own("-pc_type none -ksp_rtol 1e-5 -ksp_gmres_restart 1000000 -ksp_max_it 1000000"));
  EXPECT_GT(outcome.reason, 0);
  EXPECT_EQ(outcome.iterations, 5);
}

TEST_P(Tgmres, RepeatsBitForBit) {
  const Matrix large = Assembled("convdiff3d:30", MATDIAADAPTIVE);
  const auto solve = [&] { return LocalValues(Solve(large, Rhs(large), Own("-ksp_max_it 45")).x); };
  EXPECT_EQ(solve(), solve());
}

} // namespace
} // namespace slant::test
