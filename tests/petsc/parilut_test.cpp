// What parilut computes. pc_petsc_test.cpp covers its life inside PETSc, and parilut_phases_test.cpp its parts.
#include "preconditioners.hpp"

#include <gmock/gmock.h>

namespace slant::test {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string kParilut = "-pc_type parilut -ksp_pc_side right -ksp_rtol 1e-8 ";
const std::string kIlu0 = "-pc_type bjacobi -ksp_pc_side right -ksp_rtol 1e-8";

// Central differences, so that above a cell Peclet number of 2 the matrix is far from diagonally dominant.
Problem Convection(PetscInt m, double peclet) {
  return {m * m * m, m * m * m, 1, [=](PetscInt i, Row &row) {
            row.push_back({i, 6});
            for (const PetscInt stride : {PetscInt(1), m, m * m}) {
              if (i / stride % m > 0) row.push_back({i - stride, -1 - peclet / 2});
              if (i / stride % m < m - 1) row.push_back({i + stride, -1 + peclet / 2});
            }
          }};
}

// The same with upwind differences.
Problem UpwindConvection(PetscInt m, double peclet) {
  Problem problem = Convection(m, 0);
  problem.fill = [=, base = problem.fill](PetscInt i, Row &row) {
    base(i, row);
    for (model::Entry &entry : row) entry.value += entry.column == i ? 3 * peclet : entry.column < i ? -peclet : 0;
  };
  return problem;
}

void ExpectNoWorseThanIlu0(const Problem &problem, const std::string &options = "") {
  const Matrix A = Assembled(problem, FastMatrix()), stock = Assembled(problem, MATAIJ);
  const Outcome reference = Solve(stock, Ones(stock), kIlu0 + " -ksp_max_it 300");
  const Outcome own = Solve(A, Ones(A), kParilut + "-ksp_max_it 300 " + options);
  EXPECT_TRUE(own.reason < 0 || own.residual <= 1e-8);
  if (reference.reason < 0) return;
  EXPECT_GT(own.reason, 0);
  EXPECT_LE(own.iterations, reference.iterations + 2);
}

TEST(Parilut, WithRoomForAllFillIsADirectSolver) {
  const Matrix A = Assembled(FivePoint(7, 4, -1.5, -0.5), FastMatrix(), PETSC_COMM_SELF);
  const Preconditioner pc = MakePc(A, kParilut + "-pc_parilut_fill 100 -pc_parilut_steps 8");
  const Vector x = RandomVector(A, Side::Rows, 1, nullptr), b = Ones(A);
  OK(MatMult(A, x, b));
  EXPECT_LT(Distance(Applied(pc, b), x), kRounding);
  EXPECT_LT(NumberIn(pc, "residual of the factorization: "), kRounding);
}

TEST(Parilut, WithoutStepsEqualsStockIlu0) {
  for (const char *spec : {"convdiff3d:12", "box3d:9", "gappy:11"})
    EXPECT_LT(Distance(Applied(Assembled(spec, FastMatrix()), kParilut + "-pc_parilut_steps 0"),
                       Applied(Assembled(spec, MATAIJ), kIlu0)),
              kRounding);
}

TEST(Parilut, MoreFillNeedsFewerIterations) {
  const Matrix A = Assembled("aniso2d:60", FastMatrix());
  PetscInt before = Solve(A, Ones(A), kParilut + "-pc_parilut_steps 0").iterations;
  for (const char *fill : {"1", "2"}) {
    const PetscInt iterations = IterationsToConverge(MakeSolver(A, kParilut + "-pc_parilut_fill " + fill), Ones(A));
    EXPECT_LT(iterations, before) << fill;
    before = iterations;
  }
}

TEST(Parilut, TheFillLimitHoldsWhenValuesTie) {
  const Matrix A = Assembled("laplace3d:16", FastMatrix());
  for (const double fill : {0.5, 1.0, 1.3, 2.0, 3.0}) {
    const double reached = NumberIn(MakePc(A, kParilut + "-pc_parilut_fill " + std::to_string(fill)), "fill reached: ");
    EXPECT_LE(reached, fill);
    EXPECT_GT(reached, 0.99 * fill);
  }
}

TEST(Parilut, DeviceMatchesHostAndRepeatsBitForBit) {
  std::vector<Problem> problems{Dominant(Bordered(Tridiagonal(3000))), Convection(12, 10)};
  const auto small = {"convdiff3d:10", "box3d:7", "aniso2d:30", "gappy:9", "convdiff3d:9:1:4096", "block3d:4"};
  const auto large = {"convdiff3d:17", "box3d:11", "aniso2d:60", "gappy:13", "convdiff3d:15:1:4096", "block3d:7"};
  for (const char *spec : OnGpu() ? large : small) problems.push_back(model::Parse(spec));
  for (const Problem &problem : problems)
    for (const char *options : {"", "-pc_parilut_domain_size 300 -pc_parilut_fill 3",
                                "-pc_parilut_domain_size 200 -pc_parilut_ordering coloured"}) {
      SCOPED_TRACE(std::to_string(problem.rows) + " rows " + options);
      const Matrix A = Assembled(problem, FastMatrix());
      const Vector z = Applied(A, kParilut + options);
      EXPECT_EQ(LocalValues(z), LocalValues(Applied(A, kParilut + options)));
      if (!OnGpu()) continue;
      EXPECT_LT(Distance(z, Applied(Assembled(problem, MATAIJ), kParilut + options)), 1e-9);
    }
}

TEST(Parilut, SolvesALongChainAtOnce) {
  ExpectNoWorseThanIlu0(
      Banded(100000, 100000, {-1, 0, 1}, [](PetscInt i, PetscInt j) { return i == j ? 2.00001 : -1; }));
}

TEST(Parilut, KeepsUpWithIlu0AtAnyPecletNumber) {
  const PetscInt m = OnGpu() && Ranks() == 1 ? 80 : 16;
  for (const double peclet : {0.1, 1.0, 2.0, 10.0, 100.0}) {
    SCOPED_TRACE(peclet);
    ExpectNoWorseThanIlu0(UpwindConvection(m, peclet));
    ExpectNoWorseThanIlu0(Convection(m, peclet));
  }
}

TEST(Parilut, ColoursItsDomainsUnlessTheRowsFollowAFlowOrAChain) {
  const auto view_of = [](const Problem &problem) {
    return ViewOf(MakePc(Assembled(problem, FastMatrix(), PETSC_COMM_SELF), kParilut + "-pc_parilut_domain_size 64"));
  };
  EXPECT_THAT(view_of(UpwindConvection(12, 0.1)), HasSubstr("coloured order"));
  EXPECT_THAT(view_of(UpwindConvection(12, 10)), HasSubstr("natural order"));
  EXPECT_THAT(view_of(Convection(12, -1)), HasSubstr("natural order"));
  const Problem chain = Banded(1000, 1000, {-1, 0, 1}, [](PetscInt i, PetscInt j) { return i == j ? 2.0 : -1.0; });
  EXPECT_THAT(view_of(chain), HasSubstr("natural order"));
}

TEST(Parilut, IsUnchangedByScalingTheRows) {
  const Matrix A = Assembled("convdiff3d:12", FastMatrix());
  const Vector r = RandomVector(A, Side::Rows, 1, nullptr), scales = RandomVector(A, Side::Rows, 2, nullptr);
  const Vector expected = Applied(MakePc(A, kParilut), r);
  OK(VecScale(scales, 16 * std::log(10.0))); // from 1e-8 to 1e8
  OK(VecExp(scales));
  OK(MatDiagonalScale(A, scales, nullptr));
  OK(VecPointwiseMult(r, r, scales));
  EXPECT_LT(Distance(Applied(MakePc(A, kParilut), r), expected), 1e-9);
}

TEST(Parilut, IsHardlyChangedByScalingTheColumnsOrBothSides) {
  const Matrix plain = Assembled(FivePoint(50, 4, -1, -1), FastMatrix());
  const Vector scales = RandomVector(plain, Side::Rows, 2, nullptr);
  OK(VecScale(scales, 8 * std::log(10.0))); // from 1e-4 to 1e4
  OK(VecExp(scales));
  const PetscInt unscaled = Solve(plain, Ones(plain), kParilut).iterations;
  for (const Vec left : {Vec(nullptr), Vec(scales)}) {
    const Matrix A = Assembled(FivePoint(50, 4, -1, -1), FastMatrix());
    OK(MatDiagonalScale(A, left, scales));
    EXPECT_LE(IterationsToConverge(MakeSolver(A, kParilut), left ? left : Vec(Ones(A))), 1.3 * double(unscaled));
  }
}

TEST(Parilut, IsSymmetricIfTheMatrixIsAndSoServesCg) {
  constexpr PetscInt m = 60;
  const auto conductivity = [](PetscInt i) { return (i % m / 6 + i / m / 6) % 2 ? 1e4 : 1.0; };
  const Problem contrast = With(FivePoint(m, 0, 0, 0), [=](PetscInt i, Row &row) {
    row[0].value = double(5 - row.size()) * conductivity(i);
    for (std::size_t k = 1; k < row.size(); ++k)
      row[0].value -= row[k].value = -2 / (1 / conductivity(i) + 1 / conductivity(row[k].column));
  });
  const Matrix A = Assembled(contrast, FastMatrix()), stock = Assembled(contrast, MATAIJ);
  const std::string cg = "-ksp_type cg -ksp_cg_type symmetric -ksp_rtol 1e-8 -ksp_max_it 1000 -pc_type ";
  for (const char *order : {"", " -pc_parilut_domain_size 200"}) {
    const Preconditioner pc = MakePc(A, kParilut + order);
    EXPECT_LT(Distance(Applied(pc, Rhs(A), true), Applied(pc, Rhs(A))), 1e-9);
    const Outcome outcome = Solve(A, Ones(A), cg + "parilut" + order);
    EXPECT_GT(outcome.reason, 0);
    EXPECT_LT(outcome.iterations, (*order ? 1.5 : 1) * double(Solve(stock, Ones(stock), cg + "bjacobi").iterations));
  }
}

TEST(Parilut, FillsInAMissingDiagonal) {
  const Problem problem{2, 2, 1, [](PetscInt i, Row &row) { row = i == 0 ? Row{{0, 1}, {1, 1}} : Row{{0, 1}}; }};
  const Matrix A = Assembled(problem, FastMatrix(), PETSC_COMM_SELF);
  const Vector x = RandomVector(A, Side::Rows, 1, nullptr), b = Ones(A);
  OK(MatMult(A, x, b));
  EXPECT_LT(Distance(Applied(MakePc(A, kParilut), b), x), kRounding);
}

TEST(Parilut, FallsBackOnIlu0IfFillMakesAPivotZero) {
  // The Laplacian of a square is singular. Its exact factors show that, and its ILU(0) does not.
  const Problem square{4, 4, 1, [](PetscInt i, Row &row) { row = {{i, 2}, {i ^ 1, -1}, {i ^ 2, -1}}; }};
  const Preconditioner pc = MakePc(Assembled(square, FastMatrix(), PETSC_COMM_SELF), kParilut);
  EXPECT_EQ(FailedRow(pc), -1);
  EXPECT_THAT(ViewOf(pc), HasSubstr("ILU(0), as a last resort"));
}

constexpr PetscInt kArrowRows = 70000;

Problem Arrow(PetscInt dense) {
  return {kArrowRows, kArrowRows, 1, [=](PetscInt i, Row &row) {
            row = {{i, i == dense ? 2.0 * kArrowRows : 2 + Noise(i, i)}, {dense, -Noise(i, dense)}};
            for (PetscInt j = 0; i == dense && j < kArrowRows; ++j) row.push_back({j, -Noise(i, j)});
          }};
}

TEST(Parilut, FactorsAnArrowWhoseProductIsDense) {
  for (const PetscInt dense : {PetscInt(0), kArrowRows - 1}) {
    const Matrix A = Assembled(Arrow(dense), FastMatrix());
    const Outcome outcome = Solve(A, Ones(A), kParilut);
    EXPECT_LE(outcome.residual, 1e-8);
    EXPECT_LT(outcome.iterations, 15);
  }
}

#ifdef PETSC_HAVE_CUDA
TEST(Parilut, NeedsBoundedMemory) {
  if (!OnGpu() || Ranks() > 1) GTEST_SKIP() << "needs a GPU to itself";
  const auto peak_of = [](const Problem &problem, double *factors) {
    const Matrix A = Assembled(problem, MATAIJCUSPARSE);
    OK(MatScale(A, 2)); // brings it to the device
    const double before = double(Memory().gpu_bytes);
    const Preconditioner pc = MakePc(A, kParilut);
    const double peak = double(Memory().gpu_peak_bytes) - before;
    *factors = NumberIn(pc, "entries in L and U: ") * (sizeof(PetscScalar) + sizeof(PetscInt));
    return peak;
  };
  double factors;
  for (const char *spec : {"convdiff3d:64", "box3d:48", "aniso2d:512", "block3d:24"}) {
    const double peak = peak_of(model::Parse(spec), &factors);
    RecordProperty(spec, std::to_string(peak / factors));
    EXPECT_LT(peak, 4 * factors) << spec;
  }
  const double peak = peak_of(Arrow(0), &factors);
  RecordProperty("arrow", std::to_string(peak));
  EXPECT_LT(peak, 1e8);
}
#endif

TEST(Parilut, KeepsItsPatternWhileTheValuesChangeLittle) {
  const Problem problem = model::Parse("convdiff3d:16");
  const auto changed_by = [&](double share) {
    return With(problem, [=](PetscInt i, Row &row) {
      for (model::Entry &entry : row) entry.value *= 1 - (entry.column == i ? 0 : share * Noise(entry.column, i));
    });
  };
  const Matrix A = Assembled(problem, FastMatrix());
  const Solver ksp = MakeSolver(A, kParilut);
  OK(KSPSetUp(ksp));
  for (const double share : {0.05, 3.0}) {
    InsertRows(Assembled(changed_by(share), MATAIJ), A);
    const int searches = EventCount("ParILUTCandidate");
    const PetscInt iterations = IterationsToConverge(ksp, Ones(A));
    EXPECT_EQ(EventCount("ParILUTCandidate") == searches, share < 1);
    EXPECT_EQ(ViewOf(PcOf(ksp)).find("kept from an earlier setup") != std::string::npos, share < 1);
    EXPECT_LE(iterations, 1.1 * double(Solve(A, Ones(A), kParilut).iterations));
  }
}

TEST(Parilut, SearchesAgainWhenACouplingGrowsFromNothing) {
  constexpr PetscInt m = 80;
  const auto coupled_by = [](double across) {
    return With(FivePoint(m, 2 + 2 * across, -1, -1), [=](PetscInt i, Row &row) {
      for (model::Entry &entry : row) entry.value = std::abs(entry.column - i) == m ? -across : entry.value;
    });
  };
  for (const double from : {0.0, 1e-6, 1e-3})
    for (const double to : {0.05, 0.4}) {
      const Matrix A = Assembled(coupled_by(from), FastMatrix());
      const Solver ksp = MakeSolver(A, kParilut);
      OK(KSPSetUp(ksp));
      InsertRows(Assembled(coupled_by(to), MATAIJ), A);
      EXPECT_LE(IterationsToConverge(ksp, Ones(A)), 1.25 * double(Solve(A, Ones(A), kParilut).iterations))
          << from << " to " << to;
    }
}

TEST(Parilut, ViewAndLogShowTheFactorization) {
  const std::vector<const char *> phases{"ParILUTScale", "ParILUTCandidate", "ParILUTSelect",   "ParILUTFilter",
                                         "ParILUTSweep", "ParILUTEliminate", "ParILUTSchedule", "ParILUTProbe"};
  std::vector<int> before(phases.size());
  std::transform(phases.begin(), phases.end(), before.begin(), EventCount);
  const Preconditioner pc = MakePc(Assembled("convdiff3d:9", FastMatrix()), kParilut + "-pc_parilut_steps 3");
  for (std::size_t k = 0; k < phases.size(); ++k) EXPECT_GT(EventCount(phases[k]), before[k]) << phases[k];
  for (const char *text : {"steps: 3", "from parallel sweeps", "exact triangular solves"})
    EXPECT_THAT(ViewOf(pc), HasSubstr(text));
  EXPECT_THAT(ViewOf(pc), Not(HasSubstr("last resort")));
  EXPECT_NEAR(NumberIn(pc, "residual of the factorization: "), 0.02, 0.015);
}

TEST(Parilut, RefusesBadSettingsByName) {
  const Preconditioner pc = MakePc(Assembled("laplace3d:3", MATAIJ, PETSC_COMM_SELF), kParilut);
  EXPECT_THAT(ErrorOf([&] { return PCParILUTSetFill(pc, -1); }),
              HasSubstr("fill must be positive and finite, but is -1"));
  EXPECT_THAT(ErrorOf([&] { return PCParILUTSetSteps(pc, -1); }), HasSubstr("steps"));
  EXPECT_THAT(ErrorOf([&] { return PCParILUTSetDomainSize(pc, 0); }), HasSubstr("domain size"));
}

} // namespace
} // namespace slant::test
