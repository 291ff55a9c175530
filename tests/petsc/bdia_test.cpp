// What MATBDIA adds: blocks, their detection, and BAIJ's interface.
#include "patterns.hpp"

#include <gmock/gmock.h>

namespace slant::test {
namespace {

using testing::HasSubstr;

Matrix LocalBdia(const Problem &problem) { return Assembled(problem, MATBDIA, PETSC_COMM_SELF); }

Problem Block3d(int points, int block, int group = 1) {
  return model::Parse("block3d:" + std::to_string(points) + ":" + std::to_string(block) + ":" + std::to_string(group));
}

Problem WithoutBlockSize(Problem problem) {
  problem.block = 1;
  return problem;
}

PetscInt BlockSizeOf(Mat A) {
  PetscInt block;
  OK(MatBDIAGetBlockSize(A, &block));
  return block;
}

// Fields that are coupled within a point, and only to themselves between points.
Problem Multigroup(PetscInt points, PetscInt groups, const std::function<double(PetscInt, PetscInt)> &between) {
  Problem problem =
      With(Banded(points * groups, points * groups, {-40 * groups, -groups, groups, 40 * groups}, between),
           [=](PetscInt i, Row &row) {
             for (PetscInt j = i / groups * groups; j < (i / groups + 1) * groups; ++j) row.push_back({j, Noise(i, j)});
           });
  problem.block = groups;
  return problem;
}

TEST(Bdia, ProductsMatchForEveryBlockSize) {
  for (const int block : {2, 3, 4, 5, 6, 7, 8, 16, 33}) {
    SCOPED_TRACE(block);
    const Problem grid = block > 8 ? Multigroup(140 * Ranks(), block, Noise) : Block3d(8, block);
    ExpectSameInEveryFormat(grid, MATBDIA);
    ExpectSameInEveryFormat(Block3d(block > 8 ? 3 : 6, block, 64), MATBDIA);
    if (block > 4 && block <= 8) ExpectSameInEveryFormat(RandomPattern(block, block), MATBDIA);
    EXPECT_EQ(BlockSizeOf(LocalBdia(grid)), block);
  }
}

TEST(Bdia, ProductsMatchWhereTheGpuIsFull) {
  if (!OnGpu()) GTEST_SKIP() << "only the GPU has separate kernels for large matrices";
  for (const int block : {2, 3, 4, 5, 6, 7, 8, 16, 33}) {
    SCOPED_TRACE(block);
    const Problem problem =
        Multigroup(270000 / block, block, [](PetscInt i, PetscInt j) { return i < j ? Noise(i, j) : -1; });
    const Matrix A = LocalBdia(problem), stock = Assembled(problem, MATAIJ, PETSC_COMM_SELF);
    for (const SlantMatFormat format : {SLANT_MAT_FORMAT_DIA, SLANT_MAT_FORMAT_BRCSD2}) {
      OK(MatSlantSetFormat(A, format));
      ExpectSameProducts(A, stock);
    }
  }
}

TEST(Bdia, ProductsMatchWhenRowsDoNotDivideByTheBlockSize) {
  for (const Problem &problem : {Banded(1999, 1999, {-4, -3, -2, -1, 0, 1, 2, 3, 4, 5}),
                                 Banded(1201, 1597, {-1, 0, 1, 400}), model::Parse("gappy:13")}) {
    const Matrix A = Assembled(problem, MATBDIA), stock = Assembled(problem, MATAIJ);
    for (const PetscInt block : {2, 3, 7, 11}) {
      OK(MatBDIASetBlockSize(A, block));
      ExpectSameInEveryFormat(A, stock);
    }
  }
}

TEST(Bdia, TheOptionBeatsTheMatrixWhichBeatsDetection) {
  Problem problem = Block3d(8, 6);
  EXPECT_EQ(BlockSizeOf(LocalBdia(WithoutBlockSize(problem))), 6);
  problem.block = 2;
  const Matrix A = Assembled(problem, MATBDIA);
  EXPECT_EQ(BlockSizeOf(A), 2);
  const ScopedOptions options("-mat_bdia_block_size 3");
  OK(MatSetFromOptions(A));
  EXPECT_EQ(BlockSizeOf(A), 3);
  EXPECT_THAT(ErrorOf([&] { return MatBDIASetBlockSize(A, 0); }), HasSubstr("Block size 0"));
}

TEST(Bdia, DetectsTheBlockSize) {
  for (const int block : {2, 3, 4, 5, 7, 8, 16, 33}) {
    EXPECT_EQ(BlockSizeOf(LocalBdia(WithoutBlockSize(Block3d(6, block)))), block);
    EXPECT_EQ(BlockSizeOf(LocalBdia(WithoutBlockSize(Block3d(6, block, 216)))), block);
  }
  for (const int groups : {2, 4, 7})
    EXPECT_EQ(BlockSizeOf(LocalBdia(WithoutBlockSize(Multigroup(1600, groups, Noise)))), groups);
  for (const char *spec : {"laplace3d:20", "box3d:16", "aniso2d:64", "laplace3d:20:1:8000"})
    EXPECT_EQ(BlockSizeOf(LocalBdia(model::Parse(spec))), 1) << spec;
}

TEST(Bdia, UnstructuredBlocksTakeOneIndexEach) {
  const Matrix A = LocalBdia(Block3d(12, 5, 1728));
  MatInfo info;
  PetscInt64 bytes;
  OK(MatGetInfo(A, MAT_LOCAL, &info));
  EXPECT_THAT(InfoOf(A), testing::ContainsRegex("sliced, .* of 5x5 blocks"));
  OK(MatSlantSetFormat(A, SLANT_MAT_FORMAT_INDEXED));
  OK(MatSlantGetPackedBytes(A, &bytes));
  EXPECT_NEAR(double(bytes) / info.nz_used, sizeof(PetscScalar) + 4.0 / 25, 0.1);
}

TEST(Bdia, ScatteredBlocksGoToTheRemainder) {
  const Problem problem = With(Multigroup(4096, 3, Noise), [](PetscInt i, Row &row) {
    for (PetscInt c = 0; c < 3 && i / 3 % 512 == 7; ++c) row.push_back({3 * ((i / 3 + 2000) % 4096) + c, 1});
  });
  EXPECT_THAT(InfoOf(LocalBdia(problem)), HasSubstr("remainder: 72 entries in indexed blocks"));
}

TEST(Bdia, StoresNeitherConstantNorZeroPositions) {
  const Problem sparse = Multigroup(4096, 2, [](PetscInt, PetscInt) { return -1; });
  const Problem stored_zeros = With(sparse, [&](PetscInt i, Row &row) {
    for (const model::Entry &entry : Row(row))
      if (entry.column / 2 != i / 2) row.push_back({entry.column ^ 1, 0});
  });
  EXPECT_THAT(InfoOf(LocalBdia(sparse)), HasSubstr("4 varying, 8 constant, 0 coded, 0 dropped"));
  EXPECT_THAT(InfoOf(LocalBdia(stored_zeros)), HasSubstr("4 varying, 8 constant, 0 coded, 8 dropped"));
}

// A block tridiagonal matrix, as a program written for BAIJ assembles it.
Matrix AssembleAsBaij(MatType type, bool from_csr) {
  constexpr PetscInt kBlock = 3, kPoints = 200;
  Matrix A;
  const int rank = OwnRank();
  OK(MatCreate(PETSC_COMM_WORLD, A.out()));
  OK(MatSetSizes(A, kBlock * kPoints, kBlock * kPoints, PETSC_DETERMINE, PETSC_DETERMINE));
  OK(MatSetType(A, type));
  const PetscInt first = rank * kPoints;
  std::vector<PetscInt> start{0}, columns;
  std::vector<PetscScalar> values;
  for (PetscInt i = first; i < first + kPoints; ++i) {
    for (PetscInt j = std::max<PetscInt>(i - 1, 0); j <= std::min<PetscInt>(i + 1, Ranks() * kPoints - 1); ++j)
      columns.push_back(j);
    start.push_back(PetscInt(columns.size()));
  }
  for (std::size_t k = 0; k < columns.size() * kBlock * kBlock; ++k) values.emplace_back(Noise(rank, std::int64_t(k)));
  if (from_csr) {
    OK(MatSeqBAIJSetPreallocationCSR(A, kBlock, start.data(), columns.data(), values.data()));
    OK(MatMPIBAIJSetPreallocationCSR(A, kBlock, start.data(), columns.data(), values.data()));
    return A;
  }
  OK(MatSeqBAIJSetPreallocation(A, kBlock, 3, nullptr));
  OK(MatMPIBAIJSetPreallocation(A, kBlock, 3, nullptr, 1, nullptr));
  for (PetscInt i = 0, row = first; i < kPoints; ++i, ++row)
    OK(MatSetValuesBlocked(A, 1, &row, start[i + 1] - start[i], &columns[start[i]], &values[start[i] * kBlock * kBlock],
                           INSERT_VALUES));
  Assemble(A);
  return A;
}

TEST(Bdia, TakesBaijsPreallocationCalls) {
  for (const bool from_csr : {false, true}) {
    const Matrix A = AssembleAsBaij(MATBDIA, from_csr);
    MatInfo info;
    OK(MatGetInfo(A, MAT_LOCAL, &info));
    EXPECT_EQ(info.mallocs, 0);
    EXPECT_EQ(BlockSizeOf(A), 3);
    ExpectSameProducts(A, Converted(AssembleAsBaij(MATBAIJ, from_csr), MATAIJ));
  }
}

} // namespace
} // namespace slant::test
