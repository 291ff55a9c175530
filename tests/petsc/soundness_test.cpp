// A positive reason means a sound answer, with any of Slant's solvers or preconditioners.
#include "automatic.hpp"

namespace slant::test {
namespace {

// The identity plus a skew matrix has a condition number of about 2 |skew|, and no dominance to speak of.
Problem SkewAdvection(PetscInt n, double skew) {
  return Banded(n, n, {-1, 0, 1}, [=](PetscInt i, PetscInt j) { return i == j ? 1 : double(j - i) * skew; });
}

// Each has a definite symmetric part of at least the identity and a norm below 40, after its rows are permuted and
// their signs changed. So the condition number is below 40, whatever the diagonal holds.
Problem WellConditioned(int seed) {
  const auto draw = [=](int which, int choices) { return PetscInt(Noise(seed, which) * choices); };
  const PetscInt n = 2 * (30 + draw(0, 150)), reach = 2 + draw(1, 20);
  const double skew = draw(2, 4) ? 6 * Noise(seed, 3) : 0, symmetric = draw(4, 2) ? 2 * Noise(seed, 5) : 0;
  const bool swaps_pairs = draw(6, 4) == 0, flips_signs = draw(7, 4) == 0, varies = draw(8, 2);
  return {n, n, 1, [=](PetscInt row_index, Row &row) {
            const PetscInt i = swaps_pairs ? row_index ^ 1 : row_index;
            const double sign = flips_signs && Noise(seed, i) < 0.5 ? -1 : 1;
            row.push_back({i, sign * (1 + 4 * symmetric)});
            for (const PetscInt offset : {-reach, PetscInt(-1), PetscInt(1), reach})
              if (const PetscInt j = i + offset; j >= 0 && j < n) {
                const double size = varies ? Noise(std::min(i, j) + seed, std::max(i, j)) : 1;
                row.push_back({j, sign * size * ((offset > 0 ? skew : -skew) - symmetric)});
              }
            row.push_back({row_index, 1e-9}); // stock factorizations want an entry there
          }};
}

TEST(Soundness, APositiveReasonComesWithASmallError) {
  int converged = 0, solves = 0;
  for (int seed = 0; seed < Seeds(); ++seed) {
    const Matrix A = Assembled(WellConditioned(seed), FastMatrix());
    const Vector x = Rhs(A), b = Rhs(A);
    OK(MatMult(A, x, b));
    for (const std::string solver : {"tgmres", "slantbcgs", "slantcg", "gmres", "bcgs", "cg"})
      for (const std::string pc : {"lusgs", "parilut", "none", "jacobi", "bjacobi"}) {
        const bool is_slants = solver[0] == 't' || solver[0] == 's' || pc == "lusgs" || pc == "parilut";
        if (!is_slants) continue;
        const Outcome outcome = Solve(
            A, b,
            std::string("-ksp_rtol 1e-8 -ksp_max_it 300 -ksp_type ").append(solver).append(" -pc_type ").append(pc));
        ++solves;
        if (outcome.reason < 0) continue;
        ++converged;
        EXPECT_LT(Distance(outcome.x, x), 1e-4) << "seed " << seed << ", " << solver << " with " << pc;
      }
  }
  EXPECT_GT(converged, solves / 3);
}

TEST(Soundness, UnstableSweepsAreRepaired) {
  const Matrix A = Assembled(SkewAdvection(200, 1.5), FastMatrix());
  for (const std::string options : {"-ksp_type tgmres", "-ksp_type gmres", "-ksp_type gmres -pc_lusgs_omega 1.5",
                                    "-ksp_type gmres -pc_lusgs_precision single"}) {
    const Solver ksp = MakeSolver(A, "-pc_type lusgs " + options);
    const Outcome outcome = Solve(ksp, Ones(A));
    EXPECT_GT(outcome.reason, 0) << options;
    EXPECT_LT(outcome.residual, 1e-8) << options;
    EXPECT_THAT(ViewOf(PcOf(ksp)), HasSubstr("enlarged since the sweeps were unstable"));
  }
  ExpectTransposeMatches(A, MakePc(A, "-pc_type lusgs"));
}

TEST(Soundness, UnstableFactorsAreDisplaced) {
  const Matrix A = Assembled(FivePoint(60, 1, -4, 4), FastMatrix());
  const Solver ksp = MakeSolver(A, "-ksp_type gmres -pc_type parilut -pc_parilut_fill 1 -ksp_rtol 1e-8");
  const Outcome outcome = Solve(ksp, Ones(A));
  EXPECT_GT(outcome.reason, 0);
  EXPECT_LT(outcome.residual, 1e-5);
}

TEST(Soundness, SlantsSolversSeeThroughAnUnstableStockPreconditioner) {
  const Matrix A = Assembled(SkewAdvection(200, 1.5), MATAIJ);
  const Outcome fooled = Solve(A, Ones(A), "-ksp_type gmres -pc_type sor -ksp_rtol 1e-5");
  EXPECT_TRUE(fooled.reason > 0 && fooled.residual > 0.1) << "this system no longer fools stock";
  for (const std::string solver : {"tgmres", "slantbcgs"}) {
    const Outcome outcome = Solve(A, Ones(A), "-pc_type sor -ksp_rtol 1e-5 -ksp_type " + solver);
    EXPECT_TRUE(outcome.reason < 0 || outcome.residual < 1e-2) << solver;
  }
}

TEST(Soundness, ATinyPivotOnlyDelaysConvergence) {
  const auto value = [](PetscInt i, PetscInt j) { return i != j ? double(j - i) : i == 50 ? 1e-6 : 3; };
  const Matrix A = Assembled(Banded(100, 100, {-1, 0, 1}, value), FastMatrix());
  for (const std::string solver : {"tgmres", "slantbcgs"}) {
    const Outcome outcome = Solve(A, Ones(A), "-ksp_rtol 1e-5 -ksp_type " + solver);
    EXPECT_GT(outcome.reason, 0) << solver;
    EXPECT_LT(outcome.residual, 3e-3) << solver;
  }
}

TEST(Soundness, APenaltyFormulationIsNotFailed) {
  constexpr PetscInt m = 30;
  const Problem penalised = With(FivePoint(m, 4, -1, -1), [](PetscInt i, Row &row) {
    if (i < m) row[0].value = 1e30;
  });
  const Matrix A = Assembled(penalised, FastMatrix());
  const Vector b = Ones(A), guess = Ones(A);
  const Outcome expected = Solve(A, b, "-ksp_type cg -ksp_cg_type symmetric -ksp_rtol 1e-13");
  for (const std::string solver : {"tgmres", "slantbcgs", "slantcg"})
    for (const char *pc : {" -pc_type jacobi", " -pc_type lusgs", " -pc_type parilut"})
      for (const Vec start : {Vec(nullptr), Vec(guess)}) {
        const Solver ksp = MakeSolver(A, "-ksp_cg_type symmetric -ksp_rtol 1e-8 -ksp_type " + solver += pc);
        const Outcome outcome = Solve(ksp, b, start);
        EXPECT_GT(outcome.reason, 0) << solver << pc;
        EXPECT_LT(Distance(outcome.x, expected.x), 1e-5) << solver << pc;
        EXPECT_THAT(ViewOf(PcOf(ksp)), testing::Not(HasSubstr("stable")));
      }
}

void ExpectNothingGivenUp(KSP ksp) { EXPECT_THAT(ViewOf(ksp), testing::Not(HasSubstr("gave up"))); }

// CG's first residual is thousands of times b, and the last ones of any method are rounding errors far above the
// tolerance.
TEST(Soundness, SolvesALongRod) {
  constexpr PetscInt n = 20000;
  const auto value = [](PetscInt i, PetscInt j) { return 0.3 * (i != j ? -1 : i == 0 ? 3 : i == n - 1 ? 1 : 2); };
  const Matrix A = Stock(Banded(n, n, {-1, 0, 1}, value));
  for (const char *options : {"-ksp_divtol 10", "-ksp_slant_method gmres"}) {
    SCOPED_TRACE(options);
    const Solver ksp = Automatic(A, options);
    const Outcome outcome = Solve(ksp, Ones(A));
    PetscReal at_the_end;
    OK(VecNorm(outcome.x, NORM_INFINITY, &at_the_end));
    EXPECT_GT(outcome.reason, 0);
    EXPECT_NEAR(0.6 * at_the_end / n / n, 1, 1e-5);
    ExpectNothingGivenUp(ksp);
  }
}

Vector WithoutMean(Vector v) {
  PetscScalar sum;
  PetscInt n;
  OK(VecSum(v, &sum));
  OK(VecGetSize(v, &n));
  OK(VecShift(v, -sum / PetscReal(n)));
  return v;
}

TEST(Soundness, SolvesASingularSystemWithJumpsDownToRounding) {
  for (const auto &[contrast, factor] : {std::pair{1e4, 0.3}, {1e6, 0.7}, {1e7, -0.3}}) {
    SCOPED_TRACE(contrast);
    const Matrix A = Stock(Times(factor, Islands(60, contrast)));
    const Solver ksp = Automatic(A, "-ksp_rtol 1e-12");
    const Outcome outcome = Solve(ksp, WithoutMean(Rhs(A)));
    EXPECT_GT(outcome.reason, 0);
    EXPECT_LT(outcome.residual, 1e-12 * contrast);
    ExpectNothingGivenUp(ksp);
  }
}

// b has no part in the constants, but each half has a net source. Only a huge x can hide that in its rounding errors.
TEST(Soundness, RefusesSourcesInTwoClosedRegions) {
  for (const double contrast : {1.0, 1e4, 1e7}) {
    const Matrix A = Stock(Times(0.3, Beside(Islands(30, contrast), Times(0.7, Islands(30, contrast)))));
    const Vector sources =
        Times(Stock(Banded(1800, 1800, {0}, [](PetscInt i, PetscInt) { return i < 900 ? 1 : -1; })), Ones(A));
    for (const double excess : {3e-5, 1e-5, 3e-6}) {
      const Vector b = Times(Stock(Beside(Islands(30, 1), Islands(30, 1))), Rhs(A));
      OK(VecAXPY(b, excess, sources));
      EXPECT_LT(Solve(Automatic(A, "-ksp_max_it 100"), b).reason, 0) << contrast << " " << excess;
    }
  }
}

TEST(Soundness, RefusesAnInconsistentUnsymmetricSystemWithItsFirstPreconditioner) {
  const Matrix A = Stock(
      Changed(Cells(30, 2, Insulated), [](PetscInt i, PetscInt, double value) { return value * (1 + Noise(i, 0)); }));
  const Vector b = Times(A, Rhs(A));
  OK(VecShift(b, 1e-3));
  const Solver ksp = Automatic(A);
  EXPECT_EQ(Solve(ksp, b).reason, KSP_DIVERGED_BREAKDOWN);
  ExpectNothingGivenUp(ksp);
  ExpectSolves(ksp);
}

} // namespace
} // namespace slant::test
