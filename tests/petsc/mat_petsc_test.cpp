// The rest of PETSc must treat the types as AIJ.
#include "patterns.hpp"

#include <gmock/gmock.h>
#include <petscdmda.h>

namespace slant::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Grid = Owned<DM, DMDestroy>;

using MatInPetsc = EachType;
FOR_EACH_TYPE(MatInPetsc);

const Problem kProblem = [] {
  Problem problem = model::Parse("convdiff3d:12");
  problem.block = 2;
  return problem;
}();

Grid MakeGrid(MatType type) {
  Grid grid;
  OK(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_PERIODIC, DMDA_STENCIL_STAR, 12, 9, PETSC_DECIDE,
                  PETSC_DECIDE, 2, 1, nullptr, nullptr, grid.out()));
  OK(DMSetMatType(grid, type));
  OK(DMSetUp(grid));
  return grid;
}

TEST_P(MatInPetsc, SettingTheTypeAgainKeepsTheEntries) {
  const ScopedOptions options(std::string("-mat_type ") + GetParam());
  const Matrix stock = Assembled(kProblem, MATAIJ), A = EmptyLike(stock, GetParam());
  OK(MatSetUp(A));
  OK(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  OK(MatSetFromOptions(A));
  InsertRows(stock, A);
  OK(MatSlantSetFormat(A, SLANT_MAT_FORMAT_BRCSD2));
  OK(MatSetFromOptions(A));
  OK(MatSetType(A, GetParam()));
  ExpectSameProducts(A, stock);
  EXPECT_EQ(FormatOf(A), SLANT_MAT_FORMAT_BRCSD2);
}

TEST_P(MatInPetsc, NamingAnAijTypeKeepsTheEntriesAtAnyTime) {
  const Matrix stock = Assembled(kProblem, MATAIJ), doubled = Assembled(kProblem, MATAIJ);
  OK(MatScale(doubled, 2));
  for (const MatType type : {MATAIJ, MATDIAADAPTIVE, MATBDIA})
    for (const bool preallocates : {false, true}) {
      SCOPED_TRACE(std::string(type) + (preallocates ? ", preallocated" : ""));
      const Matrix A = EmptyLike(stock, GetParam());
      if (preallocates) OK(MatSeqAIJSetPreallocation(A, 7, nullptr));
      if (preallocates) OK(MatMPIAIJSetPreallocation(A, 7, nullptr, 7, nullptr));
      OK(MatSetUp(A));
      OK(MatSetType(A, type));
      for (const Mat expected : {Mat(stock), Mat(doubled)}) {
        SetRows(stock, A, ADD_VALUES);
        OK(MatSetType(A, type));
        Assemble(A);
        OK(MatSetType(A, type));
        ExpectSameProducts(A, expected);
      }
      EXPECT_EQ(StorageOf(A), type == std::string(MATAIJ) ? GetParam() : type);
    }
}

TEST_P(MatInPetsc, AnotherTypeInBetweenEmptiesIt) {
  const Matrix A = Assembled(kProblem, GetParam());
  PetscReal norm;
  OK(MatSetType(A, MATBAIJ));
  OK(MatSetType(A, GetParam()));
  OK(MatSetUp(A));
  Assemble(A);
  OK(MatNorm(A, NORM_INFINITY, &norm));
  EXPECT_EQ(norm, 0);
}

TEST_P(MatInPetsc, ReplacesAPreallocatedStockMatrixUnlessThatHasEntries) {
  const Matrix stock = Assembled(kProblem, MATAIJ), A = EmptyLike(stock, MATAIJ), filled = EmptyLike(stock, MATAIJ);
  OK(MatSeqAIJSetPreallocation(A, 7, nullptr));
  OK(MatMPIAIJSetPreallocation(A, 7, nullptr, 7, nullptr));
  OK(MatSetType(A, GetParam()));
  OK(MatZeroEntries(A));
  InsertRows(stock, A);
  ExpectSameProducts(A, stock);

  OK(MatSetUp(filled));
  SetRows(stock, filled, ADD_VALUES);
  EXPECT_THAT(ErrorOf([&] { return MatSetType(filled, GetParam()); }), HasSubstr("erased entries"));
}

TEST_P(MatInPetsc, SurvivesAReplacementAndThenAMerge) {
  const Matrix A = Assembled(kProblem, MATAIJ), stock = Assembled(kProblem, MATAIJ);
  Matrix replacement = Assembled(kProblem, GetParam());
  OK(MatHeaderReplace(A, replacement.out()));
  const Problem other = Banded(kProblem.rows, kProblem.rows, {-7, 3});
  OK(MatAXPY(A, 1, Assembled(other, GetParam()), DIFFERENT_NONZERO_PATTERN));
  OK(MatAXPY(stock, 1, Assembled(other, MATAIJ), DIFFERENT_NONZERO_PATTERN));
  ExpectSameProducts(A, stock);
  EXPECT_THAT(InfoOf(A), HasSubstr("storage type"));
}

TEST_P(MatInPetsc, AParallelMatrixStaysOneOnOneRank) {
  const Matrix stock = Assembled(kProblem, MATAIJ, PETSC_COMM_SELF), A = EmptyLike(stock, MATMPIAIJ);
  OK(MatSetType(A, GetParam()));
  OK(MatMPIAIJSetPreallocation(A, 7, nullptr, 0, nullptr));
  InsertRows(stock, A);
  MatType type;
  OK(MatGetType(A, &type));
  EXPECT_THAT(type, testing::StartsWith(MATMPIAIJ));
  ExpectSameProducts(A, stock);
}

TEST_P(MatInPetsc, AnotherTypeReplacesIt) {
  const Matrix stock = Assembled(kProblem, MATAIJ), A = EmptyLike(stock, GetParam());
  OK(MatSetType(A, MATAIJ));
  OK(MatSetUp(A));
  OK(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  InsertRows(stock, A);
  EXPECT_EQ(StorageOf(A), "");
  ExpectSameProducts(A, stock);
}

TEST_P(MatInPetsc, ConvertsBothWays) {
  const Matrix stock = Assembled(kProblem, MATAIJ);
  for (const MatType other : {MATAIJ, MATBAIJ, MATDIAADAPTIVE, MATBDIA}) {
    SCOPED_TRACE(other);
    Matrix source = Assembled(kProblem, MATAIJ);
    OK(MatConvert(source, other, MAT_INPLACE_MATRIX, source.out()));
    Matrix A = Converted(source, GetParam());
    EXPECT_EQ(StorageOf(A), GetParam());
    ExpectSameProducts(A, stock);
    ExpectSameProducts(Converted(A, other), stock, VECSTANDARD, VECSTANDARD);

    OK(MatZeroEntries(A));
    OK(MatConvert(source, GetParam(), MAT_REUSE_MATRIX, A.out()));
    ExpectSameProducts(A, stock);

    OK(MatConvert(source, GetParam(), MAT_INPLACE_MATRIX, source.out()));
    EXPECT_NE(FormatOf(source), SLANT_MAT_FORMAT_CSR);
    ExpectSameProducts(source, stock, VECSTANDARD, VECSTANDARD);
  }
}

TEST_P(MatInPetsc, ConversionReadsTheOptions) {
  const Matrix stock = Assembled(kProblem, MATAIJ);
  const ScopedOptions options(std::string("-matconvert_type ") + GetParam() + " -mat_" + GetParam() + "_format brcsd2");
  EXPECT_EQ(FormatOf(Converted(stock, MATSAME)), SLANT_MAT_FORMAT_BRCSD2);
}

TEST_P(MatInPetsc, ADuplicateIsIndependentAndKeepsTheSettings) {
  const Matrix stock = Assembled(kProblem, MATAIJ);
  Matrix A = Assembled(kProblem, GetParam()), copy;
  OK(MatSlantSetFormat(A, SLANT_MAT_FORMAT_BRCSD1));
  ExpectSameProducts(A, stock);
  OK(MatDuplicate(A, MAT_COPY_VALUES, copy.out()));
  OK(MatZeroEntries(A));
  A = Matrix();
  EXPECT_EQ(FormatOf(copy), SLANT_MAT_FORMAT_BRCSD1);
  ExpectSameProducts(copy, stock, VECSTANDARD, VECSTANDARD);
}

TEST_P(MatInPetsc, LoadsFromAFile) {
  const Matrix stock = Assembled(kProblem, MATAIJ), A = EmptyLike(stock, GetParam());
  const std::string path =
      testing::TempDir() + "slant-load-" + std::to_string(getppid()) + "-" + std::to_string(Ranks());
  for (const PetscFileMode mode : {FILE_MODE_WRITE, FILE_MODE_READ}) {
    const ScopedOptions options("-viewer_binary_skip_info");
    Owned<PetscViewer, PetscViewerDestroy> viewer;
    OK(PetscViewerBinaryOpen(PETSC_COMM_WORLD, path.c_str(), mode, viewer.out()));
    OK(mode == FILE_MODE_WRITE ? MatView(Assembled(kProblem, GetParam()), viewer) : MatLoad(A, viewer));
  }
  ExpectSameProducts(A, stock);
  EXPECT_NE(FormatOf(A), SLANT_MAT_FORMAT_CSR);
  (void)std::remove(path.c_str());
}

TEST_P(MatInPetsc, DerivedMatricesTakeHostVectors) {
  const Matrix A = Assembled(kProblem, GetParam()), stock = Assembled(kProblem, MATAIJ);
  const std::vector<std::function<PetscErrorCode(Mat, Mat *)>> derivations{
      [](Mat from, Mat *to) { return MatMatMult(from, from, MAT_INITIAL_MATRIX, 2, to); },
      [](Mat from, Mat *to) { return MatPtAP(from, from, MAT_INITIAL_MATRIX, 2, to); },
      [](Mat from, Mat *to) { return MatTranspose(from, MAT_INITIAL_MATRIX, to); },
      [](Mat from, Mat *to) {
        Owned<IS, ISDestroy> even;
        PetscInt begin, end;
        PetscCall(MatGetOwnershipRange(from, &begin, &end));
        PetscCall(ISCreateStride(PETSC_COMM_WORLD, (end - begin) / 2, begin, 2, even.out()));
        return MatCreateSubMatrix(from, even, even, MAT_INITIAL_MATRIX, to);
      }};
  for (const auto &derive : derivations) {
    Matrix derived, expected;
    OK(derive(A, derived.out()));
    OK(derive(stock, expected.out()));
    ExpectSameProducts(derived, expected, VECSTANDARD, VECSTANDARD);
  }
  const Vector diagonal = RandomVector(A, Side::Rows, 1, VECSTANDARD),
               expected = RandomVector(A, Side::Rows, 2, VECSTANDARD);
  OK(MatGetDiagonal(A, diagonal));
  OK(MatGetDiagonal(stock, expected));
  EXPECT_LT(Distance(diagonal, expected), kRounding);
}

TEST_P(MatInPetsc, StockPreconditionersReachAijsAnswer) {
  std::vector<std::string> preconditioners{"jacobi",
                                           "pbjacobi",
                                           "vpbjacobi",
                                           "sor",
                                           "bjacobi",
                                           "asm",
                                           "gamg",
                                           "redundant",
                                           "fieldsplit -pc_fieldsplit_type multiplicative",
                                           "fieldsplit -pc_fieldsplit_type schur"};
  if (Ranks() == 1) preconditioners.insert(preconditioners.end(), {"ilu", "ilu -pc_factor_levels 1", "lu"});
  const auto solve = [](MatType type, VecType vectors, PetscInt *iterations) {
    const Matrix A = Assembled("block3d:7:2", type);
    PetscInt rows;
    OK(MatShift(A, 1));
    OK(MatGetLocalSize(A, &rows, nullptr));
    OK(MatSetVariableBlockSizes(A, rows / 2, std::vector<PetscInt>(rows / 2, 2).data()));
    const Vector b = RandomVector(A, Side::Rows, 1, vectors);
    Vector x = RandomVector(A, Side::Columns, 2, vectors);
    Solver ksp;
    OK(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
    OK(KSPSetOperators(ksp, A, A));
    OK(KSPSetFromOptions(ksp));
    OK(KSPSolve(ksp, b, x));
    OK(KSPGetIterationNumber(ksp, iterations));
    return x;
  };
  for (const std::string &preconditioner : preconditioners) {
    const ScopedOptions options("-ksp_type fgmres -ksp_rtol 1e-10 -ksp_max_it 200 -pc_type " + preconditioner);
    PetscInt stock_iterations, iterations;
    const Vector expected = solve(MATAIJ, VECSTANDARD, &stock_iterations);
    for (const VecType vectors : VectorTypes()) {
      SCOPED_TRACE(preconditioner + " with " + vectors);
      EXPECT_LT(Distance(solve(GetParam(), vectors, &iterations), expected), 1e-7);
      EXPECT_LT(iterations, 200);
      if (!OnGpu() || preconditioner != "sor") { // on a GPU, PETSc's SOR does not use inodes
        EXPECT_NEAR(iterations, stock_iterations, 1);
      }
    }
  }
}

TEST_P(MatInPetsc, TheViewDescribesTheStorage) {
  const Matrix A = Assembled("laplace3d:16", GetParam());
  EXPECT_THAT(InfoOf(A), AllOf(HasSubstr(std::string("storage type: ") + GetParam()), HasSubstr("layout: "),
                               HasSubstr("reason: the simplest"), testing::ContainsRegex("bytes per nonzero: [01]\\."),
                               HasSubstr(OnGpu() ? "on the GPU" : "on the host"), Not(HasSubstr("-vec_type"))));
  OK(MatMult(A, RandomVector(A, Side::Columns, 1, VECSTANDARD), RandomVector(A, Side::Rows, 1, VECSTANDARD)));
  EXPECT_EQ(InfoOf(A).find("-vec_type cuda or -dm_vec_type cuda") != std::string::npos, OnGpu());
  OK(MatBindToCPU(A, PETSC_TRUE));
  EXPECT_THAT(InfoOf(A), HasSubstr("on the host"));
}

TEST_P(MatInPetsc, AGridMatrixAndItsDuplicateKeepBothViews) {
  const auto views = [](MatType type) {
    Matrix A, copy;
    OK(DMCreateMatrix(MakeGrid(type), A.out()));
    OK(MatSetValue(A, 1, 1, 5, INSERT_VALUES));
    Assemble(A);
    OK(MatDuplicate(A, MAT_COPY_VALUES, copy.out()));
    std::string text = InfoOf(copy);
    for (const PetscViewerFormat format : {PETSC_VIEWER_DEFAULT, PETSC_VIEWER_NATIVE}) {
      const std::string entries = Printed(PETSC_COMM_WORLD, [&](PetscViewer viewer) {
        PetscCall(PetscViewerPushFormat(viewer, format));
        PetscCall(MatView(copy, viewer));
        return PetscViewerPopFormat(viewer);
      });
      text += entries.substr(entries.find("row 0:"));
    }
    return text;
  };
  const std::string text = views(GetParam()), stock = views(MATAIJ);
  EXPECT_THAT(text, HasSubstr("storage type"));
  EXPECT_TRUE(text.substr(text.find("row 0:")) == stock.substr(stock.find("row 0:")));
}

TEST_P(MatInPetsc, MisuseIsNamed) {
  const Matrix A = Assembled(kProblem, GetParam()), stock = Assembled(kProblem, MATAIJ);
  SlantMatFormat format;
  EXPECT_THAT(ErrorOf([&] { return MatSlantSetFormat(A, SlantMatFormat(7)); }), HasSubstr("7 is not a format"));
  EXPECT_THAT(ErrorOf([&] { return MatSlantGetFormat(stock, &format); }), HasSubstr("neither"));
  EXPECT_THAT(ErrorOf([&] { return MatSlantGetFormat(EmptyLike(stock, GetParam()), &format); }),
              HasSubstr("assembled"));
}

} // namespace
} // namespace slant::test
