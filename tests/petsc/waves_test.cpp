// The preconditioners on complex wave equations.
#include "automatic.hpp"

#include <complex>

#ifdef PETSC_USE_COMPLEX
namespace slant::test {
namespace {

// The five-point Helmholtz operator with `points` to a wave, and an absorbing border of 12 nodes.
Matrix Helmholtz(PetscInt n, double points) {
  using Number = std::complex<double>;
  const auto stretch = [=](double at) {
    return Number(1, 2 * std::pow(std::max({0.0, 12 - at, at - double(n - 13)}) / 12, 2));
  };
  const auto part = [&](double (*of)(const Number &)) {
    const Problem problem{n * n, n * n, 1, [=](PetscInt i, Row &row) {
                            const PetscInt at[] = {i % n, i / n}, stride[] = {1, n};
                            Number centre =
                                -std::pow(2 * PETSC_PI / points, 2) * stretch(double(at[0])) * stretch(double(at[1]));
                            for (const int axis : {0, 1})
                              for (const PetscInt step : {-1, 1}) {
                                const Number weight =
                                    stretch(double(at[1 - axis])) / stretch(double(at[axis]) + 0.5 * double(step));
                                centre += weight;
                                if (at[axis] + step >= 0 && at[axis] + step < n)
                                  row.push_back({i + step * stride[axis], of(-weight)});
                              }
                            row.push_back({i, of(centre)});
                          }};
    return RealMatrix(problem);
  };
  Matrix A = part([](const Number &z) { return z.real(); });
  OK(MatAXPY(A, PETSC_i, part([](const Number &z) { return z.imag(); }), SAME_NONZERO_PATTERN));
  return A;
}

Vector PointSource(Mat A, PetscInt n) { return UnitVector(A, n / 2 * n + n / 2); }

const std::string kWaveSolver = "-ksp_type gmres -ksp_rtol 1e-8 -ksp_max_it 2000 -pc_type parilut ";

TEST(Waves, MoreFillIsNoWorseAndTheResidualIsTrue) {
  for (const double points : {10, 20}) {
    const Matrix A = Helmholtz(100, points);
    PetscInt before = Ranks() == 1 ? 250 : 500;
    for (const char *fill : {"2", "3", "5"}) {
      const Outcome outcome = Solve(A, PointSource(A, 100), kWaveSolver + "-pc_parilut_fill " + fill);
      EXPECT_GT(outcome.reason, 0) << points << " points, fill " << fill;
      EXPECT_LT(outcome.residual, 1e-6) << points << " points, fill " << fill;
      EXPECT_LE(outcome.iterations, 1.1 * double(before)) << points << " points, fill " << fill;
      before = outcome.iterations;
    }
  }
}

TEST(Waves, TheAutomaticSolverFinishes) {
  const Matrix A = Converted(Helmholtz(60, 10), MATAIJ);
  const Outcome outcome = Solve(Automatic(A), PointSource(A, 60));
  EXPECT_GT(outcome.reason, 0);
  EXPECT_LE(outcome.residual, 1e-8);
}

TEST(Waves, OneSolverFollowsTheFrequencyAsFreshOnesDo) {
  const Matrix A = Helmholtz(100, 10);
  const Solver ksp = MakeSolver(A, kWaveSolver);
  for (const double points : {10, 20, 40}) {
    OK(MatCopy(Helmholtz(100, points), A, SAME_NONZERO_PATTERN));
    EXPECT_LE(IterationsToConverge(ksp, PointSource(A, 100)),
              1.2 * double(Solve(A, PointSource(A, 100), kWaveSolver).iterations));
  }
}

TEST(Waves, BothPreconditionersTakeAnImaginaryShift) {
  const Matrix A = Helmholtz(40, 10), damped = Helmholtz(40, 10);
  OK(MatShift(damped, -0.2 * PETSC_i));
  for (const std::string type : {"lusgs", "parilut"}) {
    const Preconditioner pc =
        MakePc(A, std::string("-pc_type ").append(type).append(" -pc_").append(type).append("_diagonal_shift -0.2i"));
    EXPECT_THAT(ViewOf(pc), testing::HasSubstr("diagonal shift: 0-0.2i"));
    if (type == "parilut") {
      EXPECT_LT(Distance(Applied(pc, Rhs(A)), Applied(damped, "-pc_type " + type)), 1e-9);
    }
  }
}

TEST(Waves, ParilutSolvesCurlCurl) {
  const Matrix A = CurlCurl(9, PETSC_i / 81.0);
  const Outcome outcome = Solve(A, Rhs(A), kWaveSolver);
  EXPECT_GT(outcome.reason, 0);
  EXPECT_LT(outcome.residual, 1e-5);
  EXPECT_LT(outcome.iterations, Ranks() == 1 ? 150 : 600); // a cut alone costs a hundred, even with exact factors
}

} // namespace
} // namespace slant::test
#endif
