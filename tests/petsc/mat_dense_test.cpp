// Products with a dense matrix, against stock AIJ on the host.
#include "patterns.hpp"

namespace slant::test {
namespace {

using MatDense = EachType;
FOR_EACH_TYPE(MatDense);

using DenseProduct = PetscErrorCode (*)(Mat, Mat, MatReuse, PetscReal, Mat *);

MatType OwnDenseType() { return OnGpu() ? MATDENSECUDA : MATDENSE; }

// Its columns lie further apart than they are long.
Matrix RandomDense(Mat A, Side side, PetscInt vectors, MatType type) {
  PetscInt rows, cols, begin, end;
  Matrix X;
  OK(MatGetLocalSize(A, &rows, &cols));
  const PetscInt length = side == Side::Rows ? rows : cols;
  OK(MatCreate(PETSC_COMM_WORLD, X.out()));
  OK(MatSetSizes(X, length, PETSC_DECIDE, PETSC_DECIDE, vectors));
  OK(MatSetType(X, type));
  if (Ranks() == 1) OK(MatDenseSetLDA(X, length + 3));
  OK(MatSetUp(X));
  OK(MatGetOwnershipRange(X, &begin, &end));
  for (PetscInt j = 0; j < vectors; ++j)
    for (PetscInt i = begin; i < end; ++i) OK(MatSetValue(X, i, j, Noise(i, j) - 0.5, INSERT_VALUES));
  Assemble(X);
  return X;
}

void ExpectSameDense(Mat Y, Mat expected) {
  PetscInt vectors;
  Vector column, expected_column;
  OK(MatGetSize(expected, nullptr, &vectors));
  OK(MatCreateVecs(expected, nullptr, column.out()));
  OK(MatCreateVecs(expected, nullptr, expected_column.out()));
  for (PetscInt j = 0; j < vectors; ++j) {
    OK(MatGetColumnVector(Y, column, j));
    OK(MatGetColumnVector(expected, expected_column, j));
    EXPECT_LE(Distance(column, expected_column), kRounding) << "column " << j << " of " << vectors;
  }
}

Matrix StockProduct(DenseProduct multiply, Mat stock, Side side, PetscInt vectors) {
  Matrix Y;
  OK(multiply(stock, RandomDense(stock, side, vectors, MATDENSE), MAT_INITIAL_MATRIX, PETSC_DEFAULT, Y.out()));
  return Y;
}

TEST_P(MatDense, ProductsMatchStockInEveryFormat) {
  for (const Problem &problem :
       {model::Parse("block3d:4:3"), model::Parse("powerlaw:12"), Banded(300, 170, {-90, 0, 7})}) {
    const Matrix A = Assembled(problem, GetParam()), stock = Assembled(problem, MATAIJ);
    for (const auto &[multiply, side] :
         {std::pair<DenseProduct, Side>{MatMatMult, Side::Columns}, {MatTransposeMatMult, Side::Rows}})
      for (const PetscInt vectors : {1, 11}) {
        const Matrix X = RandomDense(A, side, vectors, OwnDenseType()),
                     expected = StockProduct(multiply, stock, side, vectors);
        for (const SlantMatFormat format : FormatsOf(GetParam())) {
          SCOPED_TRACE(SlantMatFormats[format]);
          Matrix Y;
          OK(MatSlantSetFormat(A, format));
          OK(multiply(A, X, MAT_INITIAL_MATRIX, PETSC_DEFAULT, Y.out()));
          ExpectSameDense(Y, expected);
        }
      }
  }
}

TEST_P(MatDense, OneProductServesAllColumnsAndSeesChanges) {
  const Matrix A = Assembled("convdiff3d:12", GetParam()), stock = Assembled("convdiff3d:12", MATAIJ);
  const Matrix X = RandomDense(A, Side::Columns, 5, OwnDenseType());
  Matrix Y;
  OK(MatMatMult(A, X, MAT_INITIAL_MATRIX, PETSC_DEFAULT, Y.out()));
  const auto expect_products = [&](int count) {
    const int before = EventCount("SlantMult");
    for (const Mat each : {Mat(A), Mat(stock)})
      OK(MatDiagonalScale(each, RandomVector(each, Side::Rows, 1, nullptr), nullptr));
    OK(MatMatMult(A, X, MAT_REUSE_MATRIX, PETSC_DEFAULT, Y.out()));
    EXPECT_EQ(EventCount("SlantMult") - before, count);
    ExpectSameDense(Y, StockProduct(MatMatMult, stock, Side::Columns, 5));
  };
  expect_products(1);
  OK(MatSlantSetFormat(A, SLANT_MAT_FORMAT_CSR));
  expect_products(0);
}

TEST_P(MatDense, AHostMatrixWorksAnywhere) {
  const Matrix A = Assembled("convdiff3d:8", GetParam()), stock = Assembled("convdiff3d:8", MATAIJ);
  Matrix Y;
  OK(MatMatMult(A, RandomDense(A, Side::Columns, 3, MATDENSE), MAT_INITIAL_MATRIX, PETSC_DEFAULT, Y.out()));
  ExpectSameDense(Y, StockProduct(MatMatMult, stock, Side::Columns, 3));
}

} // namespace
} // namespace slant::test
