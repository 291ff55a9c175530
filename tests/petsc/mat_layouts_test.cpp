// What the search picks, and what it costs in memory. Each rank tests a matrix of its own.
#include "patterns.hpp"

#include <gmock/gmock.h>

namespace slant::test {
namespace {

using testing::HasSubstr;

Matrix Local(const Problem &problem, MatType type = MATDIAADAPTIVE) {
  return Assembled(problem, type, PETSC_COMM_SELF);
}
Matrix Local(const char *spec, MatType type = MATDIAADAPTIVE) { return Local(model::Parse(spec), type); }

// The size of the packed copy, in values for each row.
double ValuesPerRow(Mat A) {
  PetscInt64 bytes;
  PetscInt rows;
  OK(MatSlantGetPackedBytes(A, &bytes));
  OK(MatGetSize(A, &rows, nullptr));
  return double(bytes) / double(rows) / sizeof(PetscScalar);
}

TEST(MatLayouts, FollowThePattern) {
  EXPECT_EQ(FormatOf(Local("convdiff3d:32")), SLANT_MAT_FORMAT_DIA);
  EXPECT_EQ(FormatOf(Local(Banded(12800, 12800, {-9600, -1, 0, 1, 6400}))), SLANT_MAT_FORMAT_BRCSD1);
  EXPECT_EQ(FormatOf(Local("gappy:40")), SLANT_MAT_FORMAT_BRCSD2);
  EXPECT_EQ(FormatOf(Local("laplace3d:20:1:8000")), SLANT_MAT_FORMAT_SLICED);
  EXPECT_EQ(FormatOf(Local(Bordered(model::Parse("box3d:24")))), SLANT_MAT_FORMAT_DIA);
}

TEST(MatLayouts, StoreNoPaddingForFarDiagonals) {
  const Matrix A = Local(Banded(12800, 12800, {-9600, 0, 6400}));
  EXPECT_NEAR(ValuesPerRow(A), 0.25 + 1 + 0.5, 0.03);
  EXPECT_THAT(InfoOf(A), HasSubstr("BRCSD-I, 3 segment(s)"));
}

TEST(MatLayouts, CompressWhatRepeats) {
  EXPECT_THAT(InfoOf(Local("laplace3d:32")), HasSubstr("0 varying, 7 constant, 0 coded, 0 dropped"));
  EXPECT_THAT(InfoOf(Local("aniso2d:128")), HasSubstr("1 varying, 8 constant, 0 coded, 0 dropped"));
  EXPECT_THAT(InfoOf(Local("materials3d:32")), HasSubstr("0 varying, 0 constant, 7 coded, 0 dropped"));
  EXPECT_LT(ValuesPerRow(Local("laplace3d:32")), 0.4);

  const Matrix plain = Local("laplace3d:32");
  OK(MatSlantSetCompression(plain, PETSC_FALSE));
  EXPECT_NEAR(ValuesPerRow(plain), 7, 0.01);
}

TEST(MatLayouts, DropStoredZeros) {
  const Problem band = Banded(4096, 4096, {-64, -1, 0, 1, 64},
                              [](PetscInt i, PetscInt j) { return std::abs(i - j) > 1 ? 0 : Noise(i, j); });
  const Matrix A = Local(With(band, [](PetscInt i, Row &row) { row.push_back({i * 37 % 4096, 0}); }));
  EXPECT_THAT(InfoOf(A), HasSubstr("3 varying, 0 constant, 0 coded, 2 dropped; remainder: 0 entries"));
}

TEST(MatLayouts, CodeUpTo255Values) {
  for (const int distinct : {255, 256}) {
    const Problem problem =
        Banded(100000, 100000, {0}, [=](PetscInt i, PetscInt) { return i < 20000 ? 1 + i % distinct : 1; });
    const Matrix A = Local(problem);
    EXPECT_THAT(InfoOf(A), HasSubstr(distinct == 255 ? "1 coded" : "1 varying"));
    ExpectSameProducts(A, Local(problem, MATAIJ));
  }
}

TEST(MatLayouts, NoticeOneValueThatTheSampleMisses) {
  for (const PetscInt odd_row : {1, 54321, 99998}) {
    const Problem band =
        Banded(100000, 100000, {-1, 0, 1}, [=](PetscInt i, PetscInt j) { return i == odd_row ? 3 : double(j >= i); });
    const Problem problem = With(band, [=](PetscInt i, Row &row) {
      row.push_back({(i * 37 + 5) % 100000, double(i == odd_row)});
    });
    const Matrix A = Local(problem);
    OK(MatSlantSetFormat(A, SLANT_MAT_FORMAT_DIA));
    EXPECT_THAT(InfoOf(A), HasSubstr("1 constant, 2 coded"));
    ExpectSameProducts(A, Local(problem, MATAIJ));
  }
}

using MatMemory = EachType;
FOR_EACH_TYPE(MatMemory);

TEST_P(MatMemory, StaysWithinOneAndAHalfTimesCsr) {
  std::vector<Problem> problems{Cross(20000),
                                Bordered(Banded(20000, 20000, {0})),
                                model::Parse("laplace3d:24:1:13824"),
                                model::Parse("gappy:24"),
                                model::Parse("block3d:9:4:729"),
                                model::Parse("block3d:3:16")};
  problems.push_back(
      With(Banded(20000, 20000, {}), [](PetscInt i, Row &row) { // diagonals that are barely worth storing
        for (PetscInt j = i; j < std::min<PetscInt>(i + 9, 20000); ++j)
          if (Noise(i, j) < 0.53) row.push_back({j, Noise(j, i)});
      }));
  for (const Problem &problem : problems) {
    const Matrix A = Local(problem, GetParam());
    MatInfo info;
    OK(MatGetInfo(A, MAT_LOCAL, &info));
    const double csr = (info.nz_used / double(problem.rows) * (sizeof(PetscScalar) + 4) + 4) / sizeof(PetscScalar);
    for (const PetscInt block : {PETSC_DECIDE, 8})
      for (const SlantMatFormat format : FormatsOf(GetParam())) {
        OK(MatBDIASetBlockSize(A, block));
        OK(MatSlantSetFormat(A, format));
        EXPECT_LT(ValuesPerRow(A), 1.5 * csr) << InfoOf(A);
      }
  }
}

TEST(MatLimits, TooManyColumnsAreRefusedWithTheirNumber) {
  const Matrix A = Local(Banded(2, 2147483647, {0}));
  SlantMatFormat format;
  EXPECT_THAT(ErrorOf([&] { return MatSlantGetFormat(A, &format); }), HasSubstr("2 x 2147483647"));
}

} // namespace
} // namespace slant::test
