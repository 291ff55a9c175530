// Products against stock AIJ.
#include "patterns.hpp"

#include <limits>

namespace slant::test {
namespace {

using MatProducts = EachType;
FOR_EACH_TYPE(MatProducts);

TEST_P(MatProducts, MatchAHandComputedProduct) {
  constexpr PetscInt n = 256; // the second difference of i * i is 2
  const auto difference = [](PetscInt i, PetscInt j) { return i == j ? -2 : 1; };
  const Matrix A = RealMatrix(Banded(n, n, {-1, 0, 1}, difference), GetParam(), PETSC_COMM_SELF);
  Vector x, y;
  OK(MatCreateVecs(A, x.out(), y.out()));
  for (PetscInt i = 0; i < n; ++i) OK(VecSetValue(x, i, PetscReal(i * i), INSERT_VALUES));
  OK(VecAssemblyBegin(x));
  OK(VecAssemblyEnd(x));
  OK(MatMult(A, x, y));
  std::vector<PetscScalar> expected(n, 2);
  expected.front() = 1;
  expected.back() = 254 * 254 - 2 * 255 * 255;
  EXPECT_EQ(FormatOf(A), SLANT_MAT_FORMAT_DIA);
  EXPECT_EQ(LocalValues(y), expected);
}

TEST_P(MatProducts, MatchOnTheModelProblems) {
  for (const char *spec : {"laplace3d:13", "convdiff3d:12", "materials3d:14", "box3d:9", "aniso2d:47", "gappy:21",
                           "block3d:8", "laplace3d:12:1:2000"}) {
    SCOPED_TRACE(spec);
    ExpectSameInEveryFormat(model::Parse(spec), GetParam());
  }
}

TEST_P(MatProducts, MatchWhereTheGpuIsFull) {
  const auto mixed = [](PetscInt i, PetscInt j) {
    return i == j ? Noise(i, j) : i < j ? 2 : std::floor(9 * Noise(i, j));
  };
  const PetscInt n = 270001 * Ranks();
  const Problem problem = With(Banded(n, n, {-n / 5, -1, 0, 1, 77}, mixed), [=](PetscInt i, Row &row) {
    if (i % 50 == 0) row.push_back({PetscInt(Noise(i, 0) * double(n)), 1});
  });
  const Matrix A = Assembled(problem, GetParam()), stock = Assembled(problem, MATAIJ);
  for (const SlantMatFormat format : {SLANT_MAT_FORMAT_DIA, SLANT_MAT_FORMAT_BRCSD2}) {
    OK(MatSlantSetFormat(A, format));
    ExpectSameProducts(A, stock);
  }
}

TEST_P(MatProducts, MatchAcrossStripAndPanelBoundaries) {
  for (const PetscInt n : {1, 2, 31, 33, 64, 65, 127, 128, 129, 256, 385}) {
    SCOPED_TRACE(n);
    ExpectSameInEveryFormat(Tridiagonal(n), GetParam());
  }
}

TEST_P(MatProducts, MatchOnRectangularAndEmptyMatrices) {
  for (const auto &[rows, cols] : {std::pair{700, 300}, {300, 700}, {500, 1}, {1, 500}, {0, 5}, {5, 0}, {0, 0}}) {
    SCOPED_TRACE(std::to_string(rows) + " x " + std::to_string(cols));
    ExpectSameInEveryFormat(Banded(rows, cols, {-350, -2, 0, 1, 290, 450}), GetParam());
  }
  ExpectSameInEveryFormat(Banded(300, 300, {}), GetParam());
}

TEST_P(MatProducts, MatchOnTheWorstCases) {
  ExpectSameInEveryFormat(Cross(1001), GetParam());
  ExpectSameInEveryFormat(Bordered(Banded(13000, 13000, {0})), GetParam());
  ExpectSameInEveryFormat(Bordered(model::Parse("block3d:7:3")), GetParam());
}

TEST_P(MatProducts, MatchOnRandomPatterns) {
  for (int seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    ExpectSameInEveryFormat(RandomPattern(seed, 1 + seed % 4), GetParam());
  }
}

TEST_P(MatProducts, TakeAnyMixOfHostAndCudaVectors) {
  const Matrix A = Assembled("block3d:8:2", GetParam()), stock = Assembled("block3d:8:2", MATAIJ);
  for (const PetscBool bound : {PETSC_FALSE, PETSC_TRUE, PETSC_FALSE})
    for (const SlantMatFormat format : {SLANT_MAT_FORMAT_DIA, SLANT_MAT_FORMAT_CSR})
      for (const VecType x_type : VectorTypes())
        for (const VecType y_type : VectorTypes()) {
          OK(MatBindToCPU(A, bound));
          OK(MatSlantSetFormat(A, format));
          const int before = EventCount("SlantMult");
          ExpectSameProducts(A, stock, x_type, y_type);
          EXPECT_EQ(EventCount("SlantMult") > before, format != SLANT_MAT_FORMAT_CSR);
        }
}

TEST_P(MatProducts, KeepAnInfInTheRowsThatReferToIt) {
  const Problem holey_blocks = With(Banded(1200, 1200, {}), [](PetscInt i, Row &row) {
    for (PetscInt j = i / 4 * 37 % 300 * 4, c = 0; c < 4; ++c)
      if (Noise(i, c) < 0.85) row.push_back({j + c, 1 + Noise(i, j)});
  });
  for (const Problem &problem : {model::Parse("laplace3d:10"), model::Parse("convdiff3d:10"),
                                 model::Parse("materials3d:10"), model::Parse("block3d:6:3"), holey_blocks}) {
    const Matrix A = Assembled(problem, GetParam()), stock = Assembled(problem, MATAIJ);
    const Vector x = RandomVector(A, Side::Rows, 1, nullptr), y = RandomVector(A, Side::Rows, 1, nullptr);
    for (const PetscInt i : {PetscInt(0), PetscInt(9), PetscInt(100), PetscInt(269), problem.rows - 1})
      OK(VecSetValue(x, i, std::numeric_limits<PetscReal>::infinity(), INSERT_VALUES));
    OK(VecAssemblyBegin(x));
    OK(VecAssemblyEnd(x));
    const auto spoiled_rows = [&](Mat matrix, auto multiply) {
      std::vector<bool> spoiled;
      OK(multiply(matrix, x, y));
      for (const PetscScalar value : LocalValues(y)) spoiled.push_back(PetscIsInfOrNanScalar(value));
      return spoiled;
    };
    for (const SlantMatFormat format : FormatsOf(GetParam()))
      for (const auto multiply : {MatMult, MatMultTranspose}) {
        OK(MatSlantSetFormat(A, format));
        EXPECT_EQ(spoiled_rows(A, multiply), spoiled_rows(stock, multiply)) << SlantMatFormats[format];
      }
  }
}

TEST_P(MatProducts, RepeatBitForBit) {
  const auto product = [&] {
    const Matrix A = Assembled(Bordered(model::Parse("gappy:24")), GetParam());
    const Vector x = RandomVector(A, Side::Columns, 1, nullptr), y = RandomVector(A, Side::Rows, 2, nullptr);
    OK(MatSlantSetFormat(A, SLANT_MAT_FORMAT_BRCSD2));
    Mat block;
    OK(MatMult(A, x, y));
    OK(MatGetDiagonalBlock(A, &block));
    const Vector local_x = RandomVector(block, Side::Columns, 1, nullptr),
                 local_y = RandomVector(block, Side::Rows, 2, nullptr);
    OK(MatMult(block, local_x, local_y));
    return LocalValues(local_y);
  };
  EXPECT_EQ(product(), product());
}

} // namespace
} // namespace slant::test
