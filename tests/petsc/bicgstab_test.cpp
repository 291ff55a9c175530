// KSPSLANTBCGS on the systems that break BiCGStab.
#include "solves.hpp"

namespace slant::test {
namespace {

const std::vector<std::string> kSides{"-ksp_type slantbcgs -ksp_pc_side left ",
                                      "-ksp_type slantbcgs -ksp_pc_side right "};

Matrix Dense(const std::vector<std::vector<double>> &rows) {
  const auto n = PetscInt(rows.size());
  return Assembled({n, n, 1,
                    [=](PetscInt i, Row &row) {
                      for (PetscInt j = 0; j < n; ++j) row.push_back({j, rows[i][j]});
                    }},
                   MATDIAADAPTIVE);
}

TEST(Bicgstab, RestartsWhereTheFirstStepHasNoLength) {
  const Matrix rotation = Dense({{0, 1}, {-1, 0}});
  for (const std::string &side : kSides)
    for (const Vector &b : {UnitVector(rotation, 0), Rhs(rotation)}) {
      const Outcome outcome = Solve(rotation, b, side + "-pc_type none");
      EXPECT_GT(outcome.reason, 0);
      EXPECT_LT(outcome.residual, 1e-10);
      EXPECT_LE(outcome.iterations, 4);
    }
}

TEST(Bicgstab, RestartsAfterALoadOnADirichletRowAlone) {
  const Matrix small = Dense({{1, 0, 0}, {-1, 2, -1}, {0, -1, 2}});
  const Matrix chain = Assembled(
      Banded(100, 100, {-1, 0, 1}, [](PetscInt i, PetscInt j) { return i == 0   ? 49 * (j == 0)
                                                                       : i == j ? 2.1
                                                                                : -1; }),
      MATDIAADAPTIVE);
  for (const std::string &side : kSides)
    for (const char *pc : {"-pc_type none", "-pc_type jacobi", "-pc_type sor"})
      for (const Mat A : {Mat(small), Mat(chain)}) {
        const Outcome outcome = Solve(A, UnitVector(A, 0), side + pc);
        EXPECT_GT(outcome.reason, 0) << side << pc;
        EXPECT_LT(outcome.residual, 1e-9);
        EXPECT_LE(outcome.iterations, A == small ? 5 : 100);
      }
}

TEST(Bicgstab, AnInconsistentSystemEndsPromptlyWithAFiniteIterate) {
  const Matrix singular = Diagonal(300, [](PetscInt i) { return i % 2; });
  for (const std::string &side : kSides)
    for (int seed = 0; seed < 20; ++seed) { // rounding decides whether x overflows
      const Outcome outcome =
          Solve(singular, RandomVector(singular, Side::Rows, seed, nullptr), side + "-pc_type none");
      EXPECT_LT(outcome.reason, 0);
      EXPECT_LT(outcome.iterations, 100);
      EXPECT_TRUE(std::isfinite(outcome.residual));
    }
}

TEST(Bicgstab, DoesNotTrustAResidualThatHasDrifted) {
  const Matrix A = Assembled(FivePoint(60, 4, -1.9, -0.1), MATDIAADAPTIVE);
  const std::string options = "-ksp_pc_side right -ksp_divtol 1e30 -ksp_rtol 1e-11 -ksp_type ";
  const Outcome own = Solve(A, Ones(A), options + "slantbcgs");
  EXPECT_GT(Solve(A, Ones(A), options + "bcgs").residual, 1e-9) << "this system no longer makes the recurrence drift";
  EXPECT_GT(own.reason, 0);
  EXPECT_LT(own.residual, 2e-11);
}

TEST(Bicgstab, ConvergesAtTheRoundingFloor) {
  const Matrix A = Assembled(FivePoint(30, 4, -1.1, -0.9), MATDIAADAPTIVE);
  const Outcome outcome = Solve(A, Ones(A), "-ksp_type slantbcgs -ksp_rtol 1e-17");
  EXPECT_GT(outcome.reason, 0);
  EXPECT_LT(outcome.residual, 1e-11);
}

} // namespace
} // namespace slant::test
