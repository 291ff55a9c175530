// lusgs and parilut with their off-diagonal values in single precision.
#include "meshes.hpp"
#include "preconditioners.hpp"

#include <gmock/gmock.h>

namespace slant::test {
namespace {

class Precision : public testing::TestWithParam<const char *> {
protected:
  static std::string In(const std::string &precision) {
    const std::string type = GetParam();
    return "-pc_type " + type + " -pc_" + type + "_precision " + precision + " ";
  }

  static void ExpectAsGoodAsDouble(Mat A, Vec b, const std::string &options) {
    const Outcome single = Solve(A, b, In("single") + options), full = Solve(A, b, In("double") + options);
    EXPECT_GT(full.reason, 0);
    EXPECT_GT(single.reason, 0);
    EXPECT_NEAR(single.iterations, full.iterations, std::max(1.0, 0.1 * full.iterations));
    EXPECT_LT(single.residual, std::max(1e-8, 2 * full.residual));
  }
};
INSTANTIATE_TEST_SUITE_P(, Precision, testing::Values("lusgs", "parilut"),
                         [](const auto &test) { return std::string(test.param); });

TEST_P(Precision, ChangesTheResultByRoundingAlone) {
  for (const char *spec : {"convdiff3d:12", "box3d:9", "block3d:6:3", "block3d:5:9"}) {
    const Matrix A = Assembled(spec, FastMatrix());
    const Preconditioner pc = MakePc(A, In("single")), full = MakePc(A, In("double"));
    for (const bool transposed : {false, true}) {
      const PetscReal distance = Distance(Applied(pc, Rhs(A), transposed), Applied(full, Rhs(A), transposed));
      EXPECT_GT(distance, 1e-12) << spec;
      EXPECT_LT(distance, 1e-6) << spec;
    }
    EXPECT_THAT(ViewOf(pc), testing::HasSubstr("off-diagonal values: single precision"));
    OK(PCSlantSetPrecision(pc, SLANT_PRECISION_DOUBLE));
    EXPECT_EQ(Distance(Applied(pc, Rhs(A)), Applied(full, Rhs(A))), 0);
  }
}

TEST_P(Precision, DoesNotDependOnTheScaleOfTheSystem) {
  for (const auto &[of_matrix, of_rhs] : {std::pair{1e42, 1.0}, {1e-42, 1.0}, {1.0, 1e25}, {1.0, 1e-25}}) {
    const Matrix A = Assembled(Diffusion(30), FastMatrix());
    const Vector b = Rhs(A);
    OK(MatScale(A, of_matrix));
    OK(VecScale(b, of_rhs));
    ExpectAsGoodAsDouble(A, b, "-ksp_type tgmres -ksp_gmres_restart 200 -ksp_pc_side right");
    EXPECT_THAT(ViewOf(MakePc(A, In("single"))), testing::HasSubstr("values: single precision"));
  }
}

// Rounding the matrix itself would turn its row sums of 1e-9 negative.
TEST_P(Precision, KeepsANearlySingularMatrixDefinite) {
  const auto insulated = [](PetscInt, PetscInt j, int) { return j < 0 ? 0 : 0.3; };
  const Matrix A = Assembled(Cells(16, 3, insulated, 1e-9), FastMatrix());
  const bool is_symmetric = std::string(GetParam()) == "lusgs";
  ExpectAsGoodAsDouble(
      A, Rhs(A),
      std::string(
          "-ksp_rtol 1e-6 -ksp_norm_type unpreconditioned -ksp_cg_type symmetric -ksp_gmres_restart 200 -ksp_type ") +
          (is_symmetric ? "slantcg" : "tgmres"));
}

TEST_P(Precision, SaysWhenValuesDoNotFitAndKeepsThemInDouble) {
  const auto value = [](PetscInt i, PetscInt j) { return (i == j ? 4 : -1) * (j % 2 ? 1e45 : 1); };
  const Matrix A = Assembled(Banded(200, 200, {-1, 0, 1}, value), FastMatrix());
  const Preconditioner pc = MakePc(A, In("single"));
  EXPECT_EQ(Distance(Applied(pc, Rhs(A)), Applied(A, In("double"))), 0);
  EXPECT_THAT(ViewOf(pc), testing::HasSubstr("outside the range of single"));
}

} // namespace
} // namespace slant::test
