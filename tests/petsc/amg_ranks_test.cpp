// slantamg on several ranks: it is one hierarchy whatever the partition, and it fails on all ranks together.
#include "memory_shortage.hpp"
#include "multigrid.hpp"

namespace slant::test {
namespace {

struct Quality {
  PetscInt iterations;
  double complexity, megabytes;
};

// On the matrix's own communicator.
Quality QualityOf(Mat A) {
  const ScopedOptions options(kAmgGmres);
  const Vector b = Rhs(A), x = Ones(A);
  Solver ksp;
  KSPConvergedReason reason;
  PetscInt iterations;
  OK(KSPCreate(PetscObjectComm(reinterpret_cast<PetscObject>(A)), ksp.out()));
  OK(KSPSetOperators(ksp, A, A));
  OK(KSPSetFromOptions(ksp));
  OK(KSPSolve(ksp, b, x));
  OK(KSPGetConvergedReason(ksp, &reason));
  OK(KSPGetIterationNumber(ksp, &iterations));
  EXPECT_GT(reason, 0);
  return {iterations, Complexity(ksp), NumberIn(PcOf(ksp), "memory: ")};
}

Matrix OnOneRank(const Problem &problem) { return RealMatrix(problem, FastMatrix(), PETSC_COMM_SELF); }

void ExpectAsOnOneRank(Mat A, Quality alone) {
  const Quality shared = QualityOf(A);
  EXPECT_LE(shared.iterations, std::max(1.2 * double(alone.iterations), double(alone.iterations + 2)));
  EXPECT_LT(shared.complexity, 1.15 * alone.complexity);
}

// Each point moves to the rank that `owner` names.
Matrix Repartitioned(const Problem &problem, const std::function<int(PetscInt)> &owner) {
  std::vector<PetscInt> own;
  Owned<IS, ISDestroy> rows;
  Matrix moved;
  for (PetscInt point = 0; point < problem.rows / problem.block; ++point)
    if (owner(point) == OwnRank()) own.push_back(point);
  OK(ISCreateBlock(PETSC_COMM_WORLD, problem.block, PetscInt(own.size()), own.data(), PETSC_COPY_VALUES, rows.out()));
  OK(MatCreateSubMatrix(RealMatrix(problem, MATAIJ), rows, rows, MAT_INITIAL_MATRIX, moved.out()));
  return Converted(moved, FastMatrix());
}

TEST(AmgRanks, AnyPartitionServes) {
  const int ranks = Ranks();
  if (ranks == 1) GTEST_SKIP();
  for (const char *spec : {"aniso2d:60", "convdiff3d:16:1:4096", "block3d:9:3:512"}) {
    SCOPED_TRACE(spec);
    const Problem problem = model::Parse(spec);
    const Quality alone = QualityOf(OnOneRank(problem));
    ExpectAsOnOneRank(RealMatrix(problem), alone);
    ExpectAsOnOneRank(Repartitioned(problem, [=](PetscInt point) { return int(Noise(point, 0) * ranks); }), alone);
    // The first rank is empty unless there are only two, and another has three points.
    ExpectAsOnOneRank(Repartitioned(problem, [=](PetscInt point) { return ranks - (point < 3 ? 2 : 1); }), alone);
  }
}

// It does not depend on the order of the points.
PetscReal NormOfACycleOnOnes(Mat A, const std::string &more) {
  const ScopedOptions options(kAmg + "-pc_slantamg_precision double " + more);
  const Vector b = Ones(A), x = Ones(A);
  Owned<PC, PCDestroy> pc;
  PetscReal norm;
  OK(PCCreate(PetscObjectComm(reinterpret_cast<PetscObject>(A)), pc.out()));
  OK(PCSetOperators(pc, A, A));
  OK(PCSetFromOptions(pc));
  OK(PCApply(pc, b, x));
  OK(VecNorm(x, NORM_2, &norm));
  return norm;
}

// The sides are odd, so slabs begin inside lines, and boxes span ranks. A level that is visited twice is gathered at
// these sizes, and one that is visited once is not.
TEST(AmgRanks, BoxesGiveTheCycleOfOneRankOnSlabsAndBricks) {
  const int ranks = Ranks();
  if (ranks == 1) GTEST_SKIP();
  struct Case {
    Problem problem;
    PetscInt m;
    const char *options;
  };
  for (const Case &c : {Case{Cells(21, 3, Unit), 21, ""},
                        {Cells(21, 3, Unit), 21, "-pc_slantamg_cycle v"},
                        {Cells(85, 2, Unit), 85, ""},
                        {Cells(85, 2, Unit), 85, "-pc_slantamg_cycle v"},
                        {model::Parse("box3d:13"), 13, "-pc_slantamg_coarse_size 343"},
                        {model::Parse("block3d:9:2"), 9, "-pc_slantamg_coarse_size 250"}}) {
    SCOPED_TRACE(std::to_string(c.m) + c.options);
    const auto brick = [&](PetscInt point) {
      const bool is_right = 2 * (point % c.m) > c.m, is_behind = 2 * (point / c.m % c.m) > c.m;
      return is_right + (is_behind && 2 + is_right < ranks ? 2 : 0); // on three ranks, one brick faces two
    };
    const PetscReal alone = NormOfACycleOnOnes(OnOneRank(c.problem), c.options);
    for (const Matrix &A : {RealMatrix(c.problem), Repartitioned(c.problem, brick),
                            Repartitioned(c.problem, [&](PetscInt point) { return ranks - 1 - brick(point); }),
                            Repartitioned(c.problem, [&](PetscInt point) { return ranks - (point < 3 ? 2 : 1); })})
      EXPECT_NEAR(NormOfACycleOnOnes(A, c.options), alone, 1e-9 * alone);
  }
}

// Level 1 is too large to be gathered, and so freezes its ghosts.
TEST(AmgRanks, FrozenGhostsKeepTheIterationsAndTheSymmetry) {
  if (Ranks() == 1) GTEST_SKIP();
  const Problem problem = Cells(131, 2, Unit);
  const Matrix A = RealMatrix(problem);
  ExpectAsOnOneRank(A, QualityOf(OnOneRank(problem)));
  const Vector b = Rhs(A), ones = Ones(A);
  for (const char *steps : {"2", "3"}) {
    const auto pc = MakePc(A, kAmg + "-pc_slantamg_precision double -pc_slantamg_smoothing_steps " + steps);
    PetscScalar forth, back;
    OK(VecTDot(Applied(pc, b), ones, &forth));
    OK(VecTDot(Applied(pc, ones), b, &back));
    EXPECT_TRUE(Shows(pc, "visited twice"));
    EXPECT_LT(PetscAbsScalar(forth - back), 1e-9 * PetscAbsScalar(forth));
    ExpectTransposeMatches(A, pc);
  }
}

// The second point of the first line is on another rank than the first, and no entry joins them.
TEST(AmgRanks, ABoxThatSpansRanksNeedsLinksOnlyBetweenItsLivePoints) {
  if (Ranks() == 1) GTEST_SKIP();
  for (const bool is_live : {true, false}) {
    const Problem cut = With(Cells(30, 2, Unit), [=](PetscInt i, Row &row) {
      const auto is_cut = [=](const model::Entry &entry) {
        return is_live ? i + entry.column == 1 : (i == 0) != (entry.column == 0);
      };
      row.erase(std::remove_if(row.begin(), row.end(), is_cut), row.end());
    });
    const Matrix A = Repartitioned(cut, [](PetscInt point) { return int(point > 0); });
    EXPECT_EQ(Shows(MakePc(A, kAmg), "boxes"), !is_live);
  }
}

// A second copy would take over a third more.
TEST(AmgRanks, HoldsTheTransfersOnce) {
  if (Ranks() == 1) GTEST_SKIP();
  const Problem problem = model::Parse("aniso2d:150");
  EXPECT_LT(QualityOf(RealMatrix(problem)).megabytes, 1.35 * QualityOf(OnOneRank(problem)).megabytes);
}

TEST(AmgRanks, SubcommunicatorsWorkSideBySide) {
  const Problem problem = model::Parse(OwnRank() % 2 ? "aniso2d:50" : "convdiff3d:14:1:512");
  MPI_Comm half;
  OK(MPI_Comm_split(PETSC_COMM_WORLD, OwnRank() % 2, 0, &half));
  ExpectAsOnOneRank(RealMatrix(problem, FastMatrix(), half), QualityOf(OnOneRank(problem)));
  OK(MPI_Comm_free(&half));
}

// Upwind differences, stored without the zeros that would make the pattern symmetric.
TEST(AmgRanks, FollowsLinksThatCrossOneWay) {
  constexpr PetscInt m = 50;
  const Problem flow{m * m, m * m, 1, [](PetscInt i, Row &row) {
                       row.push_back({i, 3});
                       for (const PetscInt j : {i % m > 0 ? i - 1 : -1, i % m < m - 1 ? i + 1 : -1, i - m})
                         if (j >= 0) row.push_back({j, -1});
                     }};
  const Matrix A = RealMatrix(flow);
  ExpectAsOnOneRank(A, QualityOf(OnOneRank(flow)));
  ExpectTransposeMatches(A, MakePc(A, kAmg + "-pc_slantamg_precision double"));
}

TEST(AmgRanks, NoticesANewEntryBetweenRanks) {
  const Matrix A = RealMatrix(model::Parse("aniso2d:40"));
  const Solver ksp = MakeSolver(A, kAmgCg);
  const PetscInt before = IterationsOf(ksp);
  OK(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  SetEntry(A, 100, 1500, -1e-3);
  SetEntry(A, 1500, 100, -1e-3);
  EXPECT_LE(IterationsOf(ksp), before + 2);
  EXPECT_FALSE(Shows(ksp, "reused"));
  EXPECT_NE(ViewOf(ksp).find("with Slant's fused product and Slant's preconditioner"), std::string::npos);
}

#ifdef PETSC_USE_LOG
// Over all ranks, in one iteration.
std::array<double, 2> MessagesAndReductions(Mat A, const std::string &options) {
  const Solver ksp = MakeSolver(A, kAmg + options + " -ksp_rtol 0");
  const Vector b = Rhs(A), x = Ones(A);
  const auto counts_of = [&](PetscInt iterations) {
    OK(KSPSetTolerances(ksp, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT, iterations));
    const double messages = petsc_isend_ct + petsc_send_ct, reductions = petsc_allreduce_ct;
    OK(KSPSolve(ksp, b, x));
    return std::array{petsc_isend_ct + petsc_send_ct - messages, petsc_allreduce_ct - reductions};
  };
  counts_of(1);
  const std::array two = counts_of(2), three = counts_of(3);
  std::array one{three[0] - two[0], three[1] - two[1]};
  OK(MPI_Allreduce(MPI_IN_PLACE, one.data(), 2, MPI_DOUBLE, MPI_SUM, PETSC_COMM_WORLD));
  return one;
}

TEST(AmgRanks, CommunicatesNoMoreThanGamg) {
  if (Ranks() == 1) GTEST_SKIP();
  for (const Problem &problem : {model::Parse("laplace3d:28"), model::Parse("aniso2d:100"), Cells(257, 2, Unit)}) {
    SCOPED_TRACE(problem.rows);
    const std::array own = MessagesAndReductions(RealMatrix(problem), "-ksp_type slantcg");
    const std::array gamg = MessagesAndReductions(RealMatrix(problem, MATAIJ), "-ksp_type cg -pc_type gamg");
    EXPECT_GT(own[0], 0);
    EXPECT_LE(own[0], gamg[0]);
    EXPECT_LE(own[1], gamg[1]);
  }
}

// Two ranks cut the middle line, or lie on either side of an odd cut. Only the finest boxes span them.
TEST(AmgRanks, AnOddGridAddsTheMessagesOfOneLevel) {
  if (Ranks() != 2) GTEST_SKIP();
  constexpr PetscInt m = 129;
  const auto messages_of = [](const Matrix &A) {
    return MessagesAndReductions(A, "-ksp_type slantcg -pc_slantamg_cycle v")[0];
  };
  const Problem odd = Cells(m, 2, Unit);
  const double of_even = messages_of(RealMatrix(Cells(m - 1, 2, Unit)));
  for (const Matrix &A : {RealMatrix(odd), Repartitioned(odd, [](PetscInt point) { return int(point % m > m / 2); })})
    EXPECT_LE(messages_of(A), of_even + 2);
}
#endif

#ifdef SLANT_CAN_LIMIT_MEMORY
TEST(AmgRanks, CanBeUsedAgainAfterMemoryRanOutOnOne) {
  if (OnGpu()) GTEST_SKIP();
  const Matrix A = RealMatrix(Cells(PetscInt(250 * std::sqrt(Ranks())), 2, Unit), MATAIJ);
  const std::string options = kAmgCg + "-pc_slantamg_boxes 0";
  const Solver ksp = MakeSolver(A, options);
  for (const int megabytes : {1, 6, 10}) ExpectAllToFailForOne(megabytes, [&] { return PCSetUp(PcOf(ksp)); });
  EXPECT_EQ(IterationsOf(ksp), IterationsOf(MakeSolver(A, options)));
}
#endif

} // namespace
} // namespace slant::test
