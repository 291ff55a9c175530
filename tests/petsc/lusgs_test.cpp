// What lusgs computes. pc_petsc_test.cpp covers its life inside PETSc.
#include "preconditioners.hpp"

#include <gmock/gmock.h>

namespace slant::test {
namespace {

using testing::HasSubstr;

const std::string kLusgs = "-pc_type lusgs ";
const std::string kOneDomain = kLusgs + "-pc_lusgs_domain_size 100000000 ";
const std::vector<std::string> kSchemes{"-pc_lusgs_type collision",
                                        "-pc_lusgs_ordering natural",
                                        "-pc_lusgs_type delay",
                                        "-pc_lusgs_type delay -pc_lusgs_delay_steps 1",
                                        "-pc_lusgs_type delay -pc_lusgs_delay_steps 2 -pc_lusgs_omega 1.2",
                                        "-pc_lusgs_type delay -pc_lusgs_delay_steps 3"};

// Grids, shuffled grids, tangles, long rows and blocks.
std::vector<Problem> Assorted() {
  std::vector<Problem> problems{Dominant(Cross(3000)), Dominant(Bordered(Tridiagonal(3000))),
                                Dominant(Banded(700, 700, {0})), Dominant(Banded(1, 1, {0}))};
  for (const char *spec :
       {"convdiff3d:19", "box3d:13", "aniso2d:70", "gappy:17", "convdiff3d:17:1:4096", "block3d:9", "block3d:8:3:512"})
    problems.push_back(model::Parse(spec));
  for (int seed = 0; seed < 6; ++seed) problems.push_back(Dominant(RandomPattern(seed, 1 + seed % 3)));
  return problems;
}

// Stock PETSc's serial symmetric sweep over this rank's rows, in the order that `pc` says it uses.
void ExpectSerialSweep(const Problem &problem, const std::string &options) {
  const ScopedOptions scope("-mat_no_inode");
  const Matrix A = Assembled(problem, FastMatrix(), PETSC_COMM_SELF),
               stock = Assembled(problem, MATAIJ, PETSC_COMM_SELF);
  const Preconditioner pc = MakePc(A, options);
  const Vector z = Applied(pc, RandomVector(A, Side::Rows, 1, nullptr));

  Owned<IS, ISDestroy> blocks, order;
  const PetscInt *rows;
  Matrix permuted;
  OK(PCSlantGetRowOrder(pc, blocks.out()));
  OK(ISGetIndices(blocks, &rows));
  OK(ISCreateGeneral(PETSC_COMM_SELF, problem.rows, rows, PETSC_COPY_VALUES, order.out()));
  OK(ISRestoreIndices(blocks, &rows));
  OK(ISSetPermutation(order));
  OK(MatPermute(stock, order, order, permuted.out()));
  OK(MatSetBlockSize(permuted, problem.block));
  const Vector r = RandomVector(A, Side::Rows, 1, VECSTANDARD);
  OK(VecPermute(r, order, PETSC_FALSE));
  if (problem.block > 1) permuted = Converted(permuted, MATSEQBAIJ);
  const Vector expected = Applied(MakePc(permuted, "-pc_type sor"), r);
  OK(VecPermute(expected, order, PETSC_TRUE));
  EXPECT_LT(Distance(z, expected), kRounding) << problem.rows << " rows, " << options;
}

TEST(Lusgs, WithOneDomainEqualsStockSor) {
  for (const char *spec : {"convdiff3d:15", "box3d:11", "gappy:14"})
    for (const auto &[own, stock] : {std::pair{"", ""},
                                     {"-pc_lusgs_type delay", ""},
                                     {"-pc_lusgs_omega 1.4", "-pc_sor_omega 1.4"},
                                     {"-pc_lusgs_sweeps 3", "-pc_sor_its 3"}}) {
      const ScopedOptions scope("-mat_no_inode");
      EXPECT_LT(Distance(Applied(Assembled(spec, FastMatrix()), kOneDomain + own),
                         Applied(Assembled(spec, MATAIJ), std::string("-pc_type sor ") + stock)),
                kRounding)
          << spec << " " << own;
    }
}

TEST(Lusgs, BlockPivotsOfAnySizeEqualStockSorOnBaij) {
  for (const int block : {2, 3, 4, 5, 6, 7, 8, 9, 33}) {
    const std::string spec = "block3d:" + std::to_string(block > 9 ? 3 : 6) + ":" + std::to_string(block);
    EXPECT_LT(Distance(Applied(Assembled(spec, MATBDIA), kOneDomain),
                       Applied(Converted(Assembled(spec, MATAIJ), MATBAIJ), "-pc_type sor")),
              10 * kRounding)
        << spec;
  }
}

TEST(Lusgs, CollisionIsASerialSweepInItsOrder) {
  for (const Problem &problem : Assorted())
    for (const char *options : {"", "-pc_lusgs_domain_size 1", "-pc_lusgs_domain_size 100",
                                "-pc_lusgs_domain_size 300 -pc_lusgs_ordering natural", "-pc_lusgs_domain_size 2500"})
      ExpectSerialSweep(problem, kLusgs + options);
}

TEST(Lusgs, RowsOfEveryLengthAreSwept) {
  for (const PetscInt reach : {4, 5, 8, 9, 17, 33, 65, 129, 257, 600}) {
    std::vector<PetscInt> offsets;
    for (PetscInt d = -reach; d <= reach; ++d) offsets.push_back(d);
    ExpectSerialSweep(Dominant(Banded(700, 700, offsets)), kLusgs + "-pc_lusgs_domain_size 650");
  }
}

TEST(Lusgs, CollisionNeverDeadlocks) {
  if (Ranks() > 1) GTEST_SKIP() << "ranks do not wait for each other";
  const PetscInt n = OnGpu() ? 1000000 : 20000; // only a GPU has domains that wait for others
  for (const Problem &problem : {Dominant(Tridiagonal(n)), Dominant(Banded(n / 10, n / 10, {-700, -1})),
                                 Dominant(Banded(n / 10, n / 10, {1, 333})), FivePoint(201, 5, -1, -1, true)})
    for (const char *options : {"-pc_lusgs_ordering coloured", "-pc_lusgs_ordering natural"})
      ExpectSerialSweep(problem, kLusgs + "-pc_lusgs_domain_size 200 " + options);
}

// The values were computed independently, with explicit matrices.
TEST(Lusgs, ReproducesTheCheckValues) {
  if (Ranks() > 1 || PetscDefined(USE_COMPLEX)) GTEST_SKIP() << "the values are for one rank and real numbers";
  const Matrix A = Assembled(FivePoint(128, 4, -1, -1), FastMatrix());
  const std::string cg = kLusgs + "-ksp_type cg -ksp_norm_type unpreconditioned -ksp_rtol 1e-8 " +
                         "-pc_lusgs_domain_size 256 -pc_lusgs_ordering natural -pc_lusgs_type ";
  EXPECT_EQ(Solve(A, Ones(A), cg + "collision").iterations, 118);
  EXPECT_EQ(Solve(A, Ones(A), cg + "delay").iterations, 111);
  EXPECT_EQ(Solve(A, Ones(A), cg + "delay -pc_lusgs_delay_steps 1").iterations, 145);
  EXPECT_EQ(Solve(A, Ones(A), cg + "delay -pc_lusgs_delay_steps 2").iterations, 118);
}

TEST(Lusgs, DelayWithEnoughStepsEqualsCollision) {
  const Matrix A = Assembled("convdiff3d:12", FastMatrix());
  const std::string domains = kLusgs + "-pc_lusgs_domain_size 64 -pc_lusgs_ordering natural ";
  const Vector collision = Applied(A, domains);
  EXPECT_GT(Distance(Applied(A, domains + "-pc_lusgs_type delay -pc_lusgs_delay_steps 2"), collision), 1e-6);
  EXPECT_LT(Distance(Applied(A, domains + "-pc_lusgs_type delay -pc_lusgs_delay_steps 40"), collision), kRounding);
}

TEST(Lusgs, EverySchemeIsSymmetricIfTheMatrixIs) {
  const Matrix A = Assembled("materials3d:14", FastMatrix());
  const Vector r = RandomVector(A, Side::Rows, 1, nullptr);
  for (const std::string &scheme : kSchemes) {
    const Preconditioner pc = MakePc(A, kLusgs + "-pc_lusgs_domain_size 100 " += scheme);
    EXPECT_LT(Distance(Applied(pc, r, true), Applied(pc, r)), kRounding) << scheme;
  }
}

TEST(Lusgs, EverySchemeHasItsTranspose) {
  for (const char *spec : {"gappy:12", "block3d:6:3"})
    for (const std::string &scheme : kSchemes) {
      SCOPED_TRACE(spec + (" " + scheme));
      const Matrix A = Assembled(spec, FastMatrix());
      ExpectTransposeMatches(A, MakePc(A, kLusgs + "-pc_lusgs_sweeps 2 -pc_lusgs_domain_size 90 " += scheme));
    }
}

TEST(Lusgs, DeviceMatchesHostAndRepeatsBitForBit) {
  for (const Problem &problem : Assorted())
    for (const std::string &scheme : kSchemes) {
      const std::string options = kLusgs + "-pc_lusgs_domain_size 240 " += scheme;
      const Matrix A = Assembled(problem, FastMatrix());
      const Vector z = Applied(A, options);
      EXPECT_EQ(LocalValues(z), LocalValues(Applied(A, options))) << problem.rows << " rows, " << scheme;
      if (!OnGpu()) continue;
      EXPECT_LT(Distance(z, Applied(Assembled(problem, MATAIJ), options)), kRounding)
          << problem.rows << " rows, " << scheme;
    }
}

TEST(Lusgs, PivotsWithinABlock) {
  const Problem swaps{600, 600, 2, [](PetscInt i, Row &row) { row.push_back({i ^ 1, 1}); }};
  const Matrix A = Assembled(swaps, FastMatrix());
  EXPECT_LT(Solve(A, RandomVector(A, Side::Rows, 1, nullptr), kLusgs + "-ksp_type preonly").residual, kRounding);
  EXPECT_EQ(FailedRow(MakePc(A, kLusgs + "-pc_lusgs_block_size 1")), 0);
}

TEST(Lusgs, NamesTheRowOfASingularBlock) {
  const Matrix A = Assembled("block3d:4:2", FastMatrix());
  for (const auto &[i, j, value] : {std::tuple{100, 100, 0.1}, {100, 101, 0.3}, {101, 100, 0.7}, {101, 101, 2.1}})
    SetEntry(A, i, j, value);
  EXPECT_EQ(FailedRow(MakePc(A, kLusgs)), 101);
}

TEST(Lusgs, MoreSweepsCrossTheRanks) {
  const Matrix A = Assembled("convdiff3d:6", FastMatrix());
  EXPECT_LT(Solve(A, Ones(A), kLusgs + "-ksp_type preonly -pc_lusgs_sweeps 200").residual, 1e-10);
}

TEST(Lusgs, RepeatedSweepsStayDefiniteAcrossRanks) {
  const Problem full{12, 12, 1, [](PetscInt i, Row &row) {
                       for (PetscInt j = 0; j < 12; ++j) row.push_back({j, i == j ? 1 : 0.9});
                     }};
  for (const MatType type : {MATAIJ, MATBAIJ}) {
    const Matrix A = Converted(Assembled(full, MATAIJ), type);
    const Outcome outcome = Solve(A, Ones(A), kLusgs + "-ksp_type cg -ksp_cg_type symmetric -pc_lusgs_sweeps 2");
    EXPECT_GT(outcome.reason, 0);
    EXPECT_LT(outcome.residual, 1e-8);
  }
}

TEST(Lusgs, SmoothsFromAGuessWithoutAProduct) {
  for (const VecType vectors : VectorTypes())
    for (const char *spec : {"convdiff3d:12", "gappy:12", "block3d:6:3", "block3d:4:9"})
      for (const char *more : {"", "-pc_lusgs_omega 1.3", "-pc_lusgs_sweeps 2"}) {
        SCOPED_TRACE(std::string(spec) + " " + more);
        const Matrix A = Assembled(Dominant(model::Parse(spec)), FastMatrix());
        const Vector b = RandomVector(A, Side::Rows, 1, vectors), guess = RandomVector(A, Side::Rows, 2, vectors);
        const std::string smoother = kLusgs + "-pc_lusgs_domain_size 200 -ksp_type richardson -ksp_max_it 2 " + more;
        for (const Vec start : {Vec(guess), Vec(nullptr)}) {
          const int products = EventCount("MatMult");
          const Outcome direct = Solve(MakeSolver(A, smoother + " -ksp_norm_type none"), b, start);
          EXPECT_EQ(EventCount("MatMult") - products, 1) << "the one that checks the residual";
          EXPECT_LT(Distance(direct.x, Solve(MakeSolver(A, smoother + " -ksp_rtol 1e-30"), b, start).x), kRounding);
        }
      }
}

TEST(Lusgs, SmoothsByTheResidualWhereItsCopyIsNotTheMatrix) {
  const Matrix A = Assembled("convdiff3d:6", FastMatrix());
  const std::string smoother = kLusgs + "-ksp_type richardson -ksp_norm_type none -ksp_max_it 300 ";
  for (const char *inexact : {"-pc_lusgs_diagonal_shift 1", "-pc_lusgs_precision single", "-pc_lusgs_type delay"})
    EXPECT_LT(Solve(A, Ones(A), smoother + inexact).residual, 1e-12) << inexact;
  const Solver ksp = MakeSolver(A, smoother);
  Solve(ksp, Ones(A));
  OK(KSPSetReusePreconditioner(ksp, PETSC_TRUE));
  OK(MatShift(A, 0.1));
  EXPECT_LT(Solve(ksp, Ones(A)).residual, 1e-12);
}

TEST(Lusgs, TakesPointPivotsWhereLargeBlocksAreSparse) {
  Problem species = Dominant(Banded(32 * 60, 32 * 60, {-320, -32, -1, 0, 1, 32, 320}));
  species.block = 32;
  const Matrix A = Assembled(species, FastMatrix());
  EXPECT_THAT(ViewOf(MakePc(A, kLusgs)), HasSubstr("pivots: 1x1"));
  EXPECT_THAT(ViewOf(MakePc(A, kLusgs + "-pc_lusgs_block_size 32")), HasSubstr("pivots: 32x32"));
}

TEST(Lusgs, ViewShowsSchemeDomainsDepthAndPlace) {
  const Matrix A = Assembled("laplace3d:16", FastMatrix(), PETSC_COMM_SELF);
  const std::string options = kLusgs + "-pc_lusgs_domain_size 512 ", coloured = ViewOf(MakePc(A, options));
  EXPECT_THAT(coloured, HasSubstr("scheme: collision, domains in coloured order"));
  EXPECT_THAT(coloured, HasSubstr("domains: 8 (boxes of a grid), stages: 2"));
  EXPECT_THAT(coloured, HasSubstr(std::string("44 levels, on the ") + (OnGpu() ? "GPU" : "host")));
  EXPECT_THAT(ViewOf(MakePc(A, options + "-pc_lusgs_ordering natural")), HasSubstr("88 levels"));
  EXPECT_THAT(ViewOf(MakePc(A, options + "-pc_lusgs_type delay")), HasSubstr("22 levels"));
  EXPECT_THAT(ViewOf(MakePc(Assembled("laplace3d:16:1:4096", FastMatrix()), options)), HasSubstr("(clusters)"));
}

TEST(Lusgs, ASetterTakesEffectAfterTheSetup) {
  const Matrix A = Assembled("convdiff3d:8", FastMatrix());
  const Preconditioner pc = MakePc(A, kLusgs);
  OK(PCLUSGSSetOmega(pc, 1.5));
  EXPECT_EQ(LocalValues(Applied(pc, RandomVector(A, Side::Rows, 1, nullptr))),
            LocalValues(Applied(A, kLusgs + "-pc_lusgs_omega 1.5")));
}

TEST(Lusgs, RefusesBadSettingsByName) {
  const Matrix A = Assembled("laplace3d:5", MATAIJ, PETSC_COMM_SELF);
  const Preconditioner pc = MakePc(A, kLusgs);
  EXPECT_THAT(ErrorOf([&] { return PCLUSGSSetOmega(pc, 2); }), HasSubstr("Omega must lie between 0 and 2, but is 2"));
  EXPECT_THAT(ErrorOf([&] { return PCLUSGSSetSweeps(pc, 0); }), HasSubstr("sweeps must be positive"));
  EXPECT_THAT(ErrorOf([&] { return PCLUSGSSetDomainSize(pc, 0); }), HasSubstr("domain size"));
  EXPECT_THAT(ErrorOf([&] { return PCLUSGSSetDelaySteps(pc, -1); }), HasSubstr("delay steps"));
  OK(PCLUSGSSetBlockSize(pc, 2));
  EXPECT_THAT(ErrorOf([&] { return PCSetUp(pc); }), HasSubstr("Block size 2 does not divide this rank's 125 rows"));
  OK(PCLUSGSSetOmega(MakePc(A, "-pc_type jacobi"), 1.5));
}

} // namespace
} // namespace slant::test
