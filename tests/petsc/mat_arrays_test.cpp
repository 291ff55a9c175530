// Matrices whose arrays or operations the program controls.
#include "patterns.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <limits>

namespace slant::test {
namespace {

using MatArrays = EachType;
FOR_EACH_TYPE(MatArrays);

// CSR arrays that stay the program's.
struct OwnArrays {
  std::vector<PetscInt> start{0}, column;
  std::vector<PetscScalar> value;

  explicit OwnArrays(const Problem &problem) {
    for (PetscInt i = 0; i < problem.rows; ++i) {
      Row row;
      problem.fill(i, row);
      for (const auto &[j, entry] : row) column.push_back(j), value.emplace_back(entry);
      start.push_back(PetscInt(column.size()));
    }
  }

  Matrix AsStock() {
    const auto rows = PetscInt(start.size() - 1);
    Matrix A;
    OK(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, rows, rows, start.data(), column.data(), value.data(), A.out()));
    return A;
  }
  Matrix As(MatType type) {
    Matrix A = AsStock();
    OK(MatConvert(A, type, MAT_INPLACE_MATRIX, A.out()));
    return A;
  }
};

Vector SolveWith(Mat A, const std::string &options) {
  const ScopedOptions scoped("-ksp_rtol 1e-10 " + options);
  Vector x = RandomVector(A, Side::Columns, 2, nullptr);
  Solver ksp;
  OK(KSPCreate(PETSC_COMM_SELF, ksp.out()));
  OK(KSPSetOperators(ksp, A, A));
  OK(KSPSetFromOptions(ksp));
  OK(KSPSolve(ksp, RandomVector(A, Side::Rows, 1, nullptr), x));
  return x;
}

double DominantEntry(PetscInt i, PetscInt j) { return i == j ? 8 : -Noise(i, j); }
const Problem kSortedBand = Banded(900, 900, {-30, -1, 0, 1, 30}, DominantEntry);

// Large arrays are pinned while PETSc uploads them, and these share their pages with each other.
TEST_P(MatArrays, LargeArraysMayLieSideBySide) {
  constexpr PetscInt kRows = 1100, kEntries = kRows * kRows;
  std::vector<PetscScalar> memory(2 * kEntries + kRows + 1, 1);
  PetscScalar *const value = memory.data();
  auto *const column = reinterpret_cast<PetscInt *>(value + kEntries), *const start = column + kEntries;
  for (PetscInt k = 0; k < kEntries; ++k) column[k] = k % kRows;
  for (PetscInt i = 0; i <= kRows; ++i) start[i] = i * kRows;
  Matrix A;
  Vector x, y;
  OK(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, kRows, kRows, start, column, value, A.out()));
  OK(MatConvert(A, GetParam(), MAT_INPLACE_MATRIX, A.out()));
  OK(MatSlantSetChangesAnnounced(A, PETSC_TRUE));
  OK(MatCreateVecs(A, x.out(), y.out()));
  OK(VecSet(x, 1));
  for (const double last : {2, 3}) {
    PetscReal sum;
    value[kEntries - 1] = last;
    Assemble(A);
    OK(MatMult(A, x, y));
    OK(VecNorm(y, NORM_1, &sum));
    EXPECT_EQ(sum, kEntries - 1 + last);
  }
}

TEST_P(MatArrays, UnsortedAndRepeatedColumnsGiveStocksAnswers) {
  OwnArrays sorted(kSortedBand);
  const std::vector<std::function<void(PetscInt *, PetscInt *)>> disorders{
      [](PetscInt *begin, PetscInt *end) { std::reverse(begin, end); },
      [](PetscInt *begin, PetscInt *end) { std::swap(end[-1], end[end - begin == 4 ? -2 : -1]); },
      [](PetscInt *begin, PetscInt *end) { end[-1] = end[end - begin == 5 ? -2 : -1]; }};
  for (const auto &disorder : disorders) {
    OwnArrays arrays = sorted;
    const Matrix stock = arrays.AsStock(); // a debug PETSc refuses them if they are out of order by now
    Matrix copy;
    for (PetscInt i = 0; i < kSortedBand.rows; ++i)
      disorder(arrays.column.data() + arrays.start[i], arrays.column.data() + arrays.start[i + 1]);
    OK(MatDuplicate(stock, MAT_COPY_VALUES, copy.out()));
    OK(MatSetType(copy, GetParam()));
    ExpectSameInEveryFormat(copy, stock);
  }
}

TEST_P(MatArrays, PreconditionersTakeUnsortedColumns) {
  OwnArrays sorted(kSortedBand), reversed = sorted;
  const Matrix expected = sorted.As(GetParam()), stock = reversed.AsStock();
  for (PetscInt i = 0; i < kSortedBand.rows; ++i) {
    std::reverse(reversed.column.begin() + reversed.start[i], reversed.column.begin() + reversed.start[i + 1]);
    std::reverse(reversed.value.begin() + reversed.start[i], reversed.value.begin() + reversed.start[i + 1]);
  }
  const Matrix A = Converted(stock, GetParam());
  for (const std::string type : {"lusgs", "parilut"}) {
    const std::string options = "-ksp_type preonly -pc_type " + type;
    EXPECT_LT(Distance(SolveWith(A, options), SolveWith(expected, options)), 1e-10) << type;
  }
}

TEST_P(MatArrays, AColumnOutOfRangeIsAnError) {
  for (const PetscInt column : {PetscInt(-1), kSortedBand.cols}) {
    OwnArrays arrays(kSortedBand);
    const Matrix stock = arrays.AsStock();
    arrays.column[column < 0 ? 0 : arrays.column.size() - 1] = column;
    const Matrix A = Converted(stock, GetParam());
    SlantMatFormat format;
    EXPECT_THAT(ErrorOf([&] { return MatSlantGetFormat(A, &format); }), testing::HasSubstr("outside its 900"));
  }
}

TEST_P(MatArrays, ChangesToTheProgramsOwnShow) {
  OwnArrays arrays(kSortedBand);
  const Matrix A = arrays.As(GetParam()), stock = arrays.AsStock();
  for (const std::size_t k : {7, 2000}) {
    ExpectSameProducts(A, stock);
    arrays.value[k] += 1;
    ExpectSameProducts(A, stock);
    arrays.value[k + 1] += 1;
    EXPECT_LT(Distance(SolveWith(A, "-ksp_type slantbcgs -pc_type none"), SolveWith(stock, "-pc_type none")), 1e-7);
  }
  EXPECT_THAT(InfoOf(A), testing::HasSubstr("own arrays"));
  const Matrix retyped = arrays.AsStock();
  OK(MatSetType(retyped, GetParam()));
  EXPECT_EQ(FormatOf(retyped), SLANT_MAT_FORMAT_CSR);
  EXPECT_NE(FormatOf(Converted(A, MATSAME)), SLANT_MAT_FORMAT_CSR);
}

TEST_P(MatArrays, TheProgramsOwnArePackedIfItAnnouncesChanges) {
  OwnArrays arrays(kSortedBand);
  const Matrix A = arrays.As(GetParam());
  OK(MatSlantSetChangesAnnounced(A, PETSC_TRUE));
  EXPECT_NE(FormatOf(A), SLANT_MAT_FORMAT_CSR);
  arrays.value[7] += 1;
  Assemble(A);
  ExpectSameProducts(A, arrays.AsStock());
}

TEST_P(MatArrays, ChangesToLentValuesShow) {
  const Matrix A = Assembled(kSortedBand, GetParam()), stock = Assembled(kSortedBand, MATAIJ);
  Mat block, stock_block;
  PetscScalar *values, *stock_values;
  ExpectSameProducts(A, stock);
  OK(MatGetDiagonalBlock(A, &block));
  OK(MatGetDiagonalBlock(stock, &stock_block));
  OK(MatSeqAIJGetArray(block, &values));
  OK(MatSeqAIJGetArray(stock_block, &stock_values));
  for (const int k : {7, 500}) {
    values[k] = stock_values[k] = 3;
    ExpectSameProducts(A, stock);
    for (const Mat matrix : {Mat(A), Mat(stock)}) { // which borrows the values too
      OK(MatSetValue(matrix, k, k, 9, INSERT_VALUES));
      Assemble(matrix);
    }
    ExpectSameProducts(A, stock);
  }
  OK(MatSeqAIJRestoreArray(block, &values));
  OK(MatSeqAIJRestoreArray(stock_block, &stock_values));
  ExpectSameProducts(A, stock);
  EXPECT_NE(FormatOf(A), SLANT_MAT_FORMAT_CSR);
}

TEST_P(MatArrays, AProgramsOwnProductsSurviveConversion) {
  using Function = void (*)();
  const auto mult = +[](Mat, Vec, Vec y) { return VecSet(y, 7); };
  const auto add = +[](Mat, Vec, Vec, Vec y) { return VecSet(y, 7); };
  Matrix A = Assembled(kSortedBand, MATAIJ);
#if PETSC_VERSION_LT(3, 24, 0)
  using Operation = void (*)();
#else
  using Operation = PetscErrorCodeFn *;
#endif
  const auto set = [&](MatOperation which, auto function) {
    OK(MatSetOperation(A, which, reinterpret_cast<Operation>(reinterpret_cast<Function>(function))));
  };
  for (const MatOperation which : {MATOP_MULT, MATOP_MULT_TRANSPOSE}) set(which, mult);
  for (const MatOperation which : {MATOP_MULT_ADD, MATOP_MULT_TRANSPOSE_ADD}) set(which, add);
  OK(MatConvert(A, GetParam(), MAT_INPLACE_MATRIX, A.out()));
  const Vector x = RandomVector(A, Side::Rows, 1, nullptr), y = RandomVector(A, Side::Rows, 2, nullptr);
  const auto expect_own = [&](PetscErrorCode status) {
    OK(status);
    EXPECT_THAT(LocalValues(y), testing::Each(PetscScalar(7)));
    OK(VecSet(y, 0));
  };
  expect_own(MatMult(A, x, y));
  expect_own(MatMultTranspose(A, x, y));
  expect_own(MatMultAdd(A, x, y, y));
  expect_own(MatMultTransposeAdd(A, x, y, y));
}

TEST_P(MatArrays, ANanShowsInALineOfStoredZeros) {
  constexpr PetscInt kRow = 100, kColumn = 200;
  const Problem problem = Banded(900, 900, {-1, 0, 1}, [](PetscInt i, PetscInt j) {
    return i == kRow || j == kColumn ? 0 : i == j ? 4 : -1;
  });
  const Matrix A = Assembled(problem, GetParam()), stock = Assembled(problem, MATAIJ);
  const auto spoiled = [&](Mat matrix, auto multiply, PetscInt at) {
    const Vector x = RandomVector(matrix, Side::Rows, 1, nullptr), y = RandomVector(matrix, Side::Rows, 2, nullptr);
    std::vector<bool> rows;
    SetEntry(x, at, std::numeric_limits<PetscReal>::quiet_NaN());
    OK(multiply(matrix, x, y));
    for (const PetscScalar value : LocalValues(y)) rows.push_back(PetscIsInfOrNanScalar(value));
    return rows;
  };
  ExpectSameInEveryFormat(A, stock);
  for (const SlantMatFormat format : FormatsOf(GetParam())) {
    if (format == SLANT_MAT_FORMAT_CSR) continue; // the product is PETSc's
    OK(MatSlantSetFormat(A, format));
    EXPECT_EQ(spoiled(A, MatMult, kColumn), spoiled(stock, MatMult, kColumn)) << SlantMatFormats[format];
    EXPECT_EQ(spoiled(A, MatMultTranspose, kRow), spoiled(stock, MatMultTranspose, kRow)) << SlantMatFormats[format];
  }
}

} // namespace
} // namespace slant::test
