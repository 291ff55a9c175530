// slantamg inside PETSc: other solvers around it, failures, the log and global indices.
#include "multigrid.hpp"

#include <set>

namespace slant::test {
namespace {

TEST(AmgInPetsc, RepeatsBitForBit) {
  for (const std::string spec : {"laplace3d:16", "laplace3d:16:1:64", "block3d:8:3:64", "aniso2d:50"}) {
    const Matrix A = Assembled(spec, FastMatrix());
    const Vector first = Applied(A, kAmg);
    for (int run = 0; run < 4; ++run) EXPECT_EQ(Distance(Applied(A, kAmg), first), 0) << spec;
  }
}

TEST(AmgInPetsc, WorksUnderOtherSolversAndPreconditioners) {
  const Matrix scalar = RealMatrix(Cells(48, 2, Unit)), fields = RealMatrix(model::Parse("block3d:9:2"));
  const ScopedOptions for_inner_solvers(
      "-sub_pc_type slantamg -fieldsplit_pc_type slantamg -mg_levels_pc_type slantamg "
      "-mg_levels_ksp_type richardson");
  for (const std::string options : {"-ksp_type cg", "-ksp_type bicg", "-ksp_type slantbcgs", "-pc_type asm",
                                    "-pc_type gamg", "-pc_type fieldsplit"}) {
    const Solver ksp = MakeSolver(options == "-pc_type fieldsplit" ? fields : scalar, kAmg + options);
    EXPECT_LE(IterationsOf(ksp), Ranks() > 1 && options == "-pc_type asm" ? 60 : 30) << options;
    EXPECT_NE(ViewOf(ksp).find("type: slantamg"), std::string::npos) << options;
  }
}

TEST(AmgInPetsc, TakesModesAndEmptyRanks) {
  const ElasticBody body{8};
  const Matrix A = RealMatrix(body.problem());
  OK(MatSetNearNullSpace(A, body.rigid_motions(A)));
  EXPECT_LE(IterationsOf(MakeSolver(A, kAmgCg)), 15);
  EXPECT_EQ(AmgIterations(Banded(1, 1, {0})), 1);
}

TEST(AmgInPetsc, NamesARowThatIsNotFiniteAndRecovers) {
  const Matrix A = RealMatrix(Cells(30, 2, Unit));
  const Solver ksp = MakeSolver(A, kAmgCg);
  SetEntry(A, 700, 701, std::numeric_limits<PetscReal>::quiet_NaN());
  EXPECT_EQ(Solve(ksp, Rhs(A)).reason, KSP_DIVERGED_PC_FAILED);
  EXPECT_EQ(FailedRow(PcOf(ksp)), 700);
  EXPECT_TRUE(Shows(ksp, "failed: the matrix is not finite in row 700"));
  SetEntry(A, 700, 701, -1);
  EXPECT_LE(IterationsOf(ksp), 13);
}

TEST(AmgInPetsc, LogsItsPhases) {
  const int before[] = {EventCount("SlantAMGGalerkin"), EventCount("SlantAMGCycle")};
  const PetscInt iterations = AmgIterations(model::Parse("aniso2d:40"));
  EXPECT_GT(EventCount("SlantAMGGalerkin"), before[0]);
  EXPECT_GE(EventCount("SlantAMGCycle"), before[1] + iterations);
}

// No matrix of billions of rows fits a test. So while this lives, a small one has the global indices that it would have
// behind `offset` other rows. They lie in its layouts and in the list of its ghost columns.
class ShiftedIndices {
public:
  ShiftedIndices(Mat A, PetscInt offset) : A_(A), offset_(offset) { shift(offset); }
  ShiftedIndices(const ShiftedIndices &) = delete;
  ShiftedIndices &operator=(const ShiftedIndices &) = delete;
  ~ShiftedIndices() { shift(-offset_); }

private:
  void shift(PetscInt by) {
    PetscLayout rows, columns;
    Mat outside;
    const PetscInt *ghosts;
    PetscInt count;
    EXPECT_EQ(MatGetLayouts(A_, &rows, &columns), 0);
    for (PetscLayout layout : std::set{rows, columns}) {
      layout->N += by, layout->oldN += by, layout->rstart += by, layout->rend += by;
      for (int rank = 0; rank <= Ranks(); ++rank) layout->range[rank] += by;
    }
    EXPECT_EQ(MatMPIAIJGetSeqAIJ(A_, nullptr, &outside, &ghosts), 0);
    EXPECT_EQ(MatGetSize(outside, nullptr, &count), 0);
    for (PetscInt k = 0; k < count; ++k) const_cast<PetscInt *>(ghosts)[k] += by;
  }

  Mat A_;
  PetscInt offset_;
};

// With 64 bits the indices lie on both sides of 2^31, or of 2^32. With 32 they are the largest.
TEST(AmgInPetsc, GlobalIndicesMayFillTheirType) {
  if (Ranks() == 1) GTEST_SKIP();
  constexpr PetscInt kRows = 45 * 45, kBadRow = kRows - 7;
  const auto offset_at = [](int bit) {
    return PetscInt(std::min<PetscInt64>((PetscInt64(1) << bit) - kRows / 3, PETSC_MAX_INT - kRows - 1));
  };
  for (const auto &[problem, offset] :
       {std::pair{Cells(45, 2, Unit), offset_at(31)}, {model::Parse("aniso2d:45"), offset_at(32)}}) {
    const Matrix A = RealMatrix(problem);
    const Vector b = Rhs(A), expected = Ones(A), x = Ones(A);
    OK(KSPSolve(MakeSolver(A, kAmgCg), b, expected));
    {
      const ShiftedIndices shifted(A, offset);
      OK(KSPSolve(MakeSolver(A, kAmgCg), b, x));
    }
    EXPECT_EQ(LocalValues(x), LocalValues(expected));

    SetEntry(A, kBadRow, kBadRow, std::numeric_limits<PetscReal>::quiet_NaN());
    const ShiftedIndices shifted(A, offset);
    const Solver ksp = MakeSolver(A, kAmgCg);
    OK(KSPSetUp(ksp));
    EXPECT_EQ(FailedRow(PcOf(ksp)), offset + kBadRow);
  }
}

} // namespace
} // namespace slant::test
