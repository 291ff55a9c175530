// lusgs and parilut inside PETSc: matrix and vector types, nesting, changes and failures.
#include "preconditioners.hpp"

#include <gmock/gmock.h>

namespace slant::test {
namespace {

using testing::HasSubstr;

class PcInPetsc : public testing::TestWithParam<PCType> {
protected:
  static std::string Type() { return std::string(" -pc_type ") + GetParam() + " "; }
  // With the same domains on the host and the GPU.
  static std::string Domains() { return Type() + Option("domain_size") + "200 "; }
  static std::string Option(const char *name) { return std::string("-pc_") + GetParam() + "_" + name + " "; }
};
INSTANTIATE_TEST_SUITE_P(, PcInPetsc, testing::Values(PCLUSGS, PCPARILUT),
                         [](const auto &test) { return std::string(test.param); });

TEST_P(PcInPetsc, TakesAnyAssembledMatrixAndRunsWhereTheVectorsAre) {
  const Matrix stock = Assembled("block3d:6:2", MATAIJ);
  const Vector expected = Applied(stock, Domains());
  std::vector<MatType> types{MATAIJ, MATBAIJ, MATDIAADAPTIVE, MATBDIA};
  if (OnGpu()) types.push_back(MATAIJCUSPARSE);
  for (const MatType type : types)
    for (const VecType vectors : VectorTypes()) {
      SCOPED_TRACE(std::string(type) + " with " + vectors);
      const Matrix A = Converted(stock, type);
      const Preconditioner pc = MakePc(A, Domains());
      EXPECT_LT(Distance(Applied(pc, RandomVector(A, Side::Rows, 1, vectors)), expected), 1e-9);
      EXPECT_THAT(ViewOf(pc), HasSubstr(std::string(vectors) == VECCUDA ? "on the GPU" : "on the host"));
      for (const VecType later : VectorTypes())
        EXPECT_LT(Distance(Applied(pc, RandomVector(A, Side::Rows, 1, later)), expected), 1e-9);
    }
}

TEST_P(PcInPetsc, PreconditionsAShellOnlyFromAnAssembledMatrix) {
  const Matrix A = Assembled("convdiff3d:10", FastMatrix()), shell = Converted(A, MATSHELL);
  const Solver ksp = MakeSolver(A, Type());
  OK(KSPSetOperators(ksp, shell, A));
  EXPECT_LT(Solve(ksp, Ones(A)).residual, 1e-8);
  OK(KSPSetOperators(ksp, shell, shell));
  EXPECT_THAT(ErrorOf([&] { return PCSetUp(PcOf(ksp)); }), HasSubstr("Pass an assembled matrix"));
}

TEST_P(PcInPetsc, WorksInsideOtherPreconditioners) {
  const Matrix A = Assembled("block3d:9:2", FastMatrix());
  const PetscInt with_jacobi = Solve(A, Ones(A), "").iterations;
  // ASM gets no partitioner, since Scotch hangs in Debian's PETSc with 64-bit indices.
  for (const std::string outer : {"-pc_type bjacobi -sub_pc_type ",
                                  "-pc_type asm -pc_asm_local_blocks 2 -mat_partitioning_type current -sub_pc_type ",
                                  "-pc_type fieldsplit -fieldsplit_pc_type ", "-pc_type gamg -mg_levels_pc_type ",
                                  "-pc_type gamg -mg_levels_ksp_type richardson -mg_levels_pc_type "}) {
    const ScopedOptions scope("-ksp_type tgmres -ksp_rtol 1e-10 " + outer + GetParam()); // read during the setup
    Solver ksp;
    OK(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
    OK(KSPSetOperators(ksp, A, A));
    OK(KSPSetFromOptions(ksp));
    const Outcome outcome = Solve(ksp, Ones(A));
    EXPECT_LT(outcome.residual, 1e-8) << outer;
    EXPECT_LT(outcome.iterations, with_jacobi) << outer;
    EXPECT_THAT(ViewOf(PcOf(ksp)), HasSubstr(GetParam())) << outer;
  }
}

TEST_P(PcInPetsc, ServesRichardsonAndTransposedSolves) {
  const Matrix A = Assembled("convdiff3d:8", FastMatrix());
  EXPECT_LT(Solve(A, Ones(A), Domains() + "-ksp_type richardson").residual, 1e-8);
  EXPECT_LT(Solve(MakeSolver(A, Domains()), Ones(A), nullptr, true).residual, 1e-8);
  const Preconditioner pc = MakePc(A, Domains());
  ExpectTransposeMatches(A, pc);
  OK(MatShift(A, 1));
  ExpectTransposeMatches(A, pc);
}

TEST_P(PcInPetsc, AReusedOneIsTransposedAsItIsAndNotAsItsMatrixHasBecome) {
  for (const char *spec : {"convdiff3d:8", "block3d:5:3"}) {
    const Matrix A = Assembled(spec, FastMatrix());
    const Preconditioner pc = MakePc(A, Domains());
    Applied(pc, Rhs(A));
    OK(PCSetReusePreconditioner(pc, PETSC_TRUE));
    OK(MatZeroEntries(A));
    SetEntry(A, 0, 300, 1);
    ExpectTransposeMatches(A, pc);
  }
}

TEST_P(PcInPetsc, PivotsWithinBlocksWhoseDiagonalIsZeroWhetherOrNotTheyAreDeclared) {
  for (const PetscInt declared : {1, 2}) {
    const auto value = [](PetscInt i, PetscInt j) {
      return i / 2 == j / 2 ? 3 * (i != j) : -0.1 * (1 + (i % 2 == j % 2));
    };
    const Problem problem{120, 120, declared, [=](PetscInt i, Row &row) {
                            for (PetscInt j = std::max<PetscInt>(0, i / 2 * 2 - 2);
                                 j < std::min<PetscInt>(120, i / 2 * 2 + 4); ++j)
                              row.push_back({j, value(i, j)});
                          }};
    const Matrix A = Assembled(problem, FastMatrix());
    const Solver ksp = MakeSolver(A, Type());
    for (int setup = 0; setup < 2; ++setup) {
      const Outcome outcome = Solve(ksp, Ones(A));
      EXPECT_LT(outcome.residual, 1e-9);
      EXPECT_LT(outcome.iterations, 10);
      ExpectTransposeMatches(A, PcOf(ksp));
      OK(MatScale(A, 3));
    }
  }
}

TEST_P(PcInPetsc, EmptyRanksAndEmptyMatricesWork) {
  for (const PetscInt n : {0, 1, 2}) {
    const Matrix A = Assembled(Dominant(Tridiagonal(n)), FastMatrix());
    const Solver ksp = MakeSolver(A, Type());
    const Outcome outcome = Solve(ksp, Ones(A));
    EXPECT_GT(outcome.reason, 0);
    EXPECT_LT(outcome.residual, 1e-8);
    EXPECT_THAT(ViewOf(PcOf(ksp)), HasSubstr("domains: " + std::to_string(std::min<PetscInt>(n, Ranks()))));
  }
}

TEST_P(PcInPetsc, AnalysesAgainOnlyForANewPattern) {
  const Matrix A = Assembled("convdiff3d:9", FastMatrix());
  const Solver ksp = MakeSolver(A, Domains());
  const auto iterations_for = [&](Mat matrix) {
    const Outcome kept = Solve(ksp, Ones(matrix));
    EXPECT_LT(kept.residual, 1e-8);
    return kept.iterations;
  };
  const PetscInt first = iterations_for(A);
  const int analyses = EventCount("SlantAnalyse");
  OK(MatShift(A, 3));
  EXPECT_LT(iterations_for(A), first);
  EXPECT_EQ(EventCount("SlantAnalyse"), analyses);

  SetEntry(A, 0, 100, -1);
  EXPECT_LT(iterations_for(A), first);
  const Matrix shuffled = Assembled("convdiff3d:9:1:243", FastMatrix()), larger = Assembled("box3d:11", FastMatrix());
  OK(KSPSetOperators(ksp, shuffled, shuffled));
  EXPECT_EQ(iterations_for(shuffled), Solve(shuffled, Ones(shuffled), Domains()).iterations);
  OK(KSPReset(ksp));
  OK(KSPSetOperators(ksp, larger, larger));
  EXPECT_EQ(iterations_for(larger), Solve(larger, Ones(larger), Domains()).iterations);
}

TEST_P(PcInPetsc, ABadPivotFailsOnEveryRankUntilItIsCorrected) {
  // Row 250 is coupled to nothing, so no order of elimination gives it a pivot.
  const Problem problem = {300, 300, 1, [](PetscInt i, Row &row) {
                             if (i != 250) row = {{i, 3}, {i == 251 || i == 0 ? i : i - 1, -1}};
                           }};
  const Matrix A = Assembled(problem, FastMatrix());
  const Solver ksp = MakeSolver(A, Type());
  const auto expect_failure = [&] {
    EXPECT_EQ(Solve(ksp, Ones(A)).reason, KSP_DIVERGED_PC_FAILED);
    EXPECT_EQ(FailedRow(PcOf(ksp)), 250);
    EXPECT_THAT(ViewOf(PcOf(ksp)), HasSubstr("the pivot of row 250"));
    for (const char *other : {"-ksp_type preonly", "-ksp_type cg", "-ksp_type gmres", "-ksp_pc_side right"})
      EXPECT_EQ(Solve(A, Ones(A), Type() + other).reason, KSP_DIVERGED_PC_FAILED) << other;
  };
  expect_failure();
  const Preconditioner shifted = MakePc(A, Type() + Option("diagonal_shift") + "0.5");
  EXPECT_EQ(FailedRow(shifted), -1);
  EXPECT_THAT(ViewOf(shifted), HasSubstr("diagonal shift: 0.5"));
  const Solver strict = MakeSolver(A, Type() + "-ksp_error_if_not_converged");
  OK(PCSetErrorIfFailure(PcOf(strict), PETSC_TRUE));
  EXPECT_THAT(ErrorOf([&] { return PCSetUp(PcOf(strict)); }), HasSubstr("The pivot of row 250"));

  for (const double pivot : {0.0, std::nan("")}) {
    SetEntry(A, 250, 250, pivot);
    if (pivot == 0) expect_failure();
    OK(PCSetUp(PcOf(ksp)));
    EXPECT_EQ(FailedRow(PcOf(ksp)), 250);
  }
  SetEntry(A, 250, 250, 1);
  const Outcome corrected = Solve(ksp, Ones(A));
  EXPECT_GT(corrected.reason, 0);
  EXPECT_LT(corrected.residual, 1e-8);
}

TEST_P(PcInPetsc, AMatrixWithoutEntriesFails) {
  EXPECT_EQ(FailedRow(MakePc(Assembled(Banded(40, 40, {}), FastMatrix()), Type())), 0);
}

#ifdef PETSC_HAVE_CUDA
TEST_P(PcInPetsc, StaysOnTheDeviceInFlatMemory) {
  if (!OnGpu() || Ranks() > 1) GTEST_SKIP() << "needs a GPU to itself";
  const Matrix A = Assembled("convdiff3d:12", FastMatrix());
  const Vector r = Ones(A), z = Ones(A);
  const Preconditioner pc = MakePc(A, Domains());
  const auto used_after = [&](int setups) {
    for (int k = 0; k < setups; ++k) {
      OK(MatScale(A, k % 2 ? 2 : 0.5));
      OK(PCApply(pc, r, z));
    }
    return double(Memory().gpu_bytes);
  };
  const auto before = used_after(10);
  const PetscLogDouble copied = petsc_ctog_sz + petsc_gtoc_sz;
  EXPECT_NEAR(used_after(1000), before, 0.01 * before);
  EXPECT_EQ(petsc_ctog_sz + petsc_gtoc_sz, copied);
}
#endif

} // namespace
} // namespace slant::test
