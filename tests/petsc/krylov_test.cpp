// What KSPSLANTCG and KSPSLANTBCGS have in common, against KSPCG and KSPBCGS.
#include "memory_shortage.hpp"
#include "preconditioners.hpp"

#include <gmock/gmock.h>

#include <limits>

#ifdef PETSC_HAVE_CUDA
#include <petscdevice.h>
#endif

namespace slant::test {
namespace {

using testing::HasSubstr;

class Krylov : public testing::TestWithParam<const char *> {
protected:
  static bool IsCg() { return std::string(GetParam()) == "cg"; }
  // In a complex build the matrices are symmetric, not Hermitian.
  static std::string Own(const std::string &options = "") {
    return std::string("-ksp_type slant") + GetParam() + " -ksp_cg_type symmetric " + options;
  }
  static std::string Stock(const std::string &options = "") {
    return Own(std::string("-ksp_type ") + GetParam() + " " + options);
  }
  static Problem Model() { return IsCg() ? Diffusion(30) : model::Parse("convdiff3d:10"); }
  static std::vector<std::string> Norms() {
    std::vector<std::string> norms{"-ksp_norm_type preconditioned ", "-ksp_norm_type unpreconditioned "};
    if (IsCg()) norms.emplace_back("-ksp_norm_type natural ");
    return norms;
  }
  // Stock COCG stops when the real part of its curvature changes sign, which a real vector avoids here.
  static Vector RhsFor(Mat matrix, VecType type = nullptr) {
    Vector rhs = RandomVector(matrix, Side::Rows, 1, type);
    if (IsCg()) OK(VecRealPart(rhs));
    return rhs;
  }

  const Matrix A = Assembled(Model(), MATDIAADAPTIVE);
  const Vector b = RhsFor(A);
};
INSTANTIATE_TEST_SUITE_P(, Krylov, testing::Values("cg", "bcgs"),
                         [](const auto &test) { return std::string(test.param); });

// Both follow the same recurrences, so only rounding parts them.
void ExpectSameHistory(const std::vector<PetscReal> &own, const std::vector<PetscReal> &stock, double share) {
  EXPECT_NEAR(double(own.size()), double(stock.size()), std::max(1.0, share * double(stock.size())));
  for (std::size_t k = 0; k < std::min({own.size(), stock.size(), std::size_t(6)}); ++k)
    ASSERT_NEAR(own[k], stock[k], 1e-7 * stock[k] + 1e-14 * stock[0]) << k;
}

TEST_P(Krylov, FollowsStockWithEveryNormAndPreconditioner) {
  for (const VecType vectors : VectorTypes())
    for (const std::string &norm : Norms())
      for (const char *pc : {"none", "jacobi", "jacobi -pc_jacobi_abs", "jacobi -pc_jacobi_type rowmax", "lusgs",
                             "lusgs -pc_lusgs_sweeps 3", "bjacobi"}) {
        SCOPED_TRACE(norm + pc + " with " + vectors);
        const Vector rhs = RhsFor(A, vectors);
        const std::string options = norm + "-ksp_rtol 1e-8 -pc_lusgs_domain_size 200 -pc_type " + pc;
        ExpectSameHistory(History(A, rhs, Own(options)), History(A, rhs, Stock(options)), IsCg() ? 0.05 : 0.2);
        EXPECT_LT(Solve(A, rhs, Own(options)).residual, 1e-6);
      }
}

TEST_P(Krylov, TakesAnyMatrixType) {
  std::vector<MatType> types{MATAIJ, MATBAIJ, MATDENSE, MATBDIA};
  if (OnGpu()) types.push_back(MATAIJCUSPARSE);
  const Outcome expected = Solve(A, b, Stock());
  for (const MatType type : types) {
    const Matrix other = Converted(Assembled(Model(), MATAIJ), type);
    EXPECT_LT(Distance(Solve(other, RhsFor(other), Own()).x, expected.x), 1e-7) << type;
  }
}

TEST_P(Krylov, FusesWhatIsSlantsOwn) {
  const auto view_after = [&](Mat matrix, VecType vectors, const std::string &options) {
    const Solver ksp = MakeSolver(matrix, Own(options));
    EXPECT_GT(Solve(ksp, RandomVector(matrix, Side::Rows, 1, vectors)).reason, 0);
    return ViewOf(ksp);
  };
  OK(MatSlantSetFormat(A, SLANT_MAT_FORMAT_DIA));
  const std::string own = std::string("on the ") + (OnGpu() ? "GPU" : "host") + ", with Slant's fused product and ";
  for (const VecType vectors : VectorTypes()) {
    EXPECT_THAT(view_after(A, vectors, ""), HasSubstr(own + "a fused diagonal"));
    EXPECT_THAT(view_after(A, vectors, Ranks() == 1 ? "-pc_type lusgs" : "-pc_type slantamg"),
                HasSubstr(own + "Slant's preconditioner"));
  }
  EXPECT_THAT(view_after(A, nullptr, "-pc_type sor"), HasSubstr(own + "PCApply()"));
  if (OnGpu()) {
    EXPECT_THAT(view_after(Assembled(Model(), MATAIJCUSPARSE), nullptr, ""), HasSubstr(own));
  }
}

// A shell around another matrix, and a shell that halves; both count their calls.
struct Shells {
  Mat inner;
  int products = 0, applications = 0;

  Outcome Solve(Vec rhs, const std::string &options) {
    Matrix shell;
    PetscInt rows;
    OK(MatGetLocalSize(inner, &rows, nullptr));
    OK(MatCreateShell(PETSC_COMM_WORLD, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE, this, shell.out()));
    PetscErrorCode (*const multiply)(Mat, Vec, Vec) = [](Mat self, Vec x, Vec y) {
      Shells *shells;
      PetscCall(MatShellGetContext(self, &shells));
      ++shells->products;
      return MatMult(shells->inner, x, y);
    };
    OK(MatShellSetOperation(shell, MATOP_MULT, reinterpret_cast<void (*)()>(multiply)));
    const Solver ksp = MakeSolver(shell, options + " -pc_type shell");
    OK(PCShellSetContext(PcOf(ksp), this));
    OK(PCShellSetApply(PcOf(ksp), [](PC self, Vec r, Vec z) {
      Shells *shells;
      PetscCall(PCShellGetContext(self, &shells));
      ++shells->applications;
      return VecAXPBY(z, 0.5, 0, r);
    }));
    return test::Solve(ksp, rhs);
  }
};

TEST_P(Krylov, CallsShellsNoMoreOftenThanStock) {
  for (const std::string &norm : Norms()) {
    Shells own{A}, stock{A};
    const std::string options = norm + "-ksp_max_it 7";
    EXPECT_LT(Distance(own.Solve(b, Own(options)).x, stock.Solve(b, Stock(options)).x), 1e-9);
    EXPECT_LE(own.products, stock.products) << norm;
    EXPECT_LE(own.applications, stock.applications) << norm;
  }
}

TEST_P(Krylov, CallsAProductThatTheProgramPutInAnAijMatrix) {
  const Matrix stock = Assembled(Model(), OnGpu() ? MATAIJCUSPARSE : MATAIJ);
  PetscErrorCode (*const doubled)(Mat, Vec, Vec) = [](Mat, Vec x, Vec y) { return VecAXPBY(y, 2, 0, x); };
  for (const Mat matrix : {Mat(A), Mat(stock)}) {
    OK(MatSetOperation(matrix, MATOP_MULT, reinterpret_cast<void (*)()>(doubled)));
    EXPECT_LT(Solve(matrix, b, Own("-pc_type none")).residual, kRounding);
  }
}

TEST_P(Krylov, StartsFromAGuessAndSolvesTransposedSystems) {
  for (const VecType vectors : VectorTypes())
    for (const std::string &norm : Norms())
      for (const char *pc : {"-pc_type jacobi", "-pc_type lusgs"})
        for (const bool transposed : {false, true}) {
          const Vector rhs = RandomVector(A, Side::Rows, 1, vectors), guess = RandomVector(A, Side::Rows, 2, vectors);
          const Outcome first = Solve(MakeSolver(A, Own(norm + pc)), rhs, guess, transposed);
          EXPECT_LT(first.residual, 1e-8) << norm << pc << transposed;
          EXPECT_EQ(Solve(MakeSolver(A, Own(norm + pc + " -ksp_rtol 1e-7")), rhs, first.x, transposed).iterations, 0);
        }
}

TEST_P(Krylov, ReturnsTheIterateThatPassedTheTest) {
  for (const std::string &norm : Norms())
    for (const char *pc : {"-pc_type jacobi", "-pc_type lusgs", "-pc_type sor"}) {
      const Solver ksp = MakeSolver(A, Own(norm + pc));
      const auto stop_at_five = [](KSP, PetscInt iteration, PetscReal, KSPConvergedReason *reason, void *) {
        *reason = iteration == 5 ? KSP_CONVERGED_ITS : KSP_CONVERGED_ITERATING;
        return kSuccess;
      };
      OK(KSPSetConvergenceTest(ksp, stop_at_five, nullptr, nullptr));
      const Outcome stopped = Solve(ksp, b);
      EXPECT_EQ(stopped.reason, KSP_CONVERGED_ITS);
      EXPECT_EQ(stopped.iterations, 5);
      EXPECT_LT(Distance(stopped.x, Solve(A, b, Stock(norm + pc + " -ksp_max_it 5")).x), 1e-9) << norm << pc;
    }
}

TEST_P(Krylov, MonitorsSeeTheIterateOfTheirNorm) {
  for (const VecType vectors : VectorTypes())
    for (const char *pc : {"-pc_type jacobi", "-pc_type lusgs", "-pc_type sor"}) {
      const Solver ksp = MakeSolver(A, Own(pc) + " -ksp_norm_type unpreconditioned -ksp_rtol 1e-6");
      ExpectTrueNormsInMonitor(ksp, RandomVector(A, Side::Rows, 1, vectors), 1e-5);
    }
}

TEST_P(Krylov, TheIterationLimitKeepsTheIterate) {
  for (const std::string options : {"-ksp_max_it 1", "-ksp_max_it 9", "-ksp_max_it 5 -ksp_norm_type none",
                                    "-ksp_max_it 5 -ksp_norm_type none -pc_type lusgs"}) {
    const Outcome own = Solve(A, b, Own(options)), stock = Solve(A, b, Stock(options));
    EXPECT_EQ(own.reason, stock.reason) << options;
    EXPECT_EQ(own.iterations, stock.iterations);
    EXPECT_LT(Distance(own.x, stock.x), 1e-9);
  }
  const Outcome untouched = Solve(A, b, Own("-ksp_max_it 0"));
  EXPECT_EQ(untouched.reason, KSP_DIVERGED_ITS);
  EXPECT_NEAR(untouched.residual, 1, kRounding);
}

TEST_P(Krylov, AnExactStepEndsTheSolveWithoutNan) {
  for (const PetscInt n : {1, 2, 500})
    for (const std::string norm : {"preconditioned", "unpreconditioned", "none"})
      for (const std::string pc : {"none", "jacobi", "lusgs"}) {
        const Matrix twice = Diagonal(n, [](PetscInt) { return 2; });
        const Vector rhs = Rhs(twice);
        const std::string options = Own("-ksp_max_it 50 -ksp_norm_type " + norm).append(" -pc_type ").append(pc);
        const Outcome outcome = Solve(twice, rhs, options);
        EXPECT_GT(outcome.reason, 0) << options;
        EXPECT_LT(outcome.residual, 1e-15) << options;
        EXPECT_TRUE(outcome.iterations == 1 || norm == "none") << options;

        OK(VecSet(rhs, 0));
        const Outcome of_zero = Solve(twice, rhs, options);
        EXPECT_EQ(of_zero.reason, KSP_CONVERGED_ATOL) << options;
        EXPECT_EQ(of_zero.iterations, 0);
        EXPECT_EQ(of_zero.residual, 0);
      }
}

TEST_P(Krylov, NanIsReported) {
  const PetscReal nan = std::numeric_limits<PetscReal>::quiet_NaN();
  const Matrix spoiled = Diagonal(300, [=](PetscInt i) { return i == 7 ? nan : 1; });
  SetEntry(b, 3, nan);
  for (const std::string norm : {"-ksp_norm_type preconditioned", "-ksp_norm_type none"}) {
    EXPECT_EQ(Solve(spoiled, Rhs(spoiled), Own(norm + " -pc_type none")).reason, KSP_DIVERGED_NANORINF);
    EXPECT_EQ(Solve(A, b, Own(norm)).reason, KSP_DIVERGED_NANORINF);
  }
}

TEST_P(Krylov, APreconditionerThatFailsOnOneRankIsReportedOnAll) {
  const Matrix singular = Assembled(Banded(300, 300, {0}, [](PetscInt i, PetscInt) { return i != 7; }), MATAIJ);
  for (const std::string &norm : Norms())
    for (const char *pc : {"-pc_type bjacobi", "-pc_type lusgs"})
      EXPECT_EQ(Solve(singular, Rhs(singular), Own(norm + pc)).reason, KSP_DIVERGED_PC_FAILED) << norm << pc;
}

TEST_P(Krylov, AnErrorLeavesTheSolverUsable) {
  const Solver ksp = MakeSolver(A, Own());
  const Vector x = Rhs(A);
  const auto fail = [](KSP, PetscInt iteration, PetscReal, void *) {
    PetscCheck(iteration < 3, PETSC_COMM_WORLD, PETSC_ERR_USER, "the monitor has had enough");
    return kSuccess;
  };
  OK(KSPMonitorSet(ksp, fail, nullptr, nullptr));
  EXPECT_THAT(ErrorOf([&] { return KSPSolve(ksp, Rhs(A), x); }), HasSubstr("had enough"));
  OK(KSPMonitorCancel(ksp));
  EXPECT_LT(Solve(ksp, b).residual, 1e-8);
}

#ifdef SLANT_CAN_LIMIT_MEMORY
// First the matrix cannot be packed, then the solver's vectors do not fit, and last the basis of tgmres cannot grow.
TEST_P(Krylov, MemoryThatRunsOutOnOneRankFailsOnAll) {
  if (OnGpu()) GTEST_SKIP();
  const Matrix large = Assembled(Diffusion(PetscInt(400 * std::sqrt(Ranks()))), MATDIAADAPTIVE);
  const Vector rhs = Rhs(large), x = Rhs(large);
  const std::string options = Own("-pc_type none -ksp_max_it 40 -ksp_gmres_restart 40 ");
  for (int attempt = 0; attempt < 2; ++attempt) {
    const Solver ksp = MakeSolver(large, options);
    OK(KSPSetUp(ksp));
    ExpectAllToFailForOne(1, [&] { return KSPSolve(ksp, rhs, x); });
    EXPECT_EQ(Solve(ksp, Rhs(large)).residual, Solve(large, Rhs(large), options).residual);
  }

  const Solver gmres = MakeSolver(large, options + "-ksp_type tgmres -ksp_rtol 0.9999");
  EXPECT_LT(Solve(gmres, Rhs(large)).iterations, 30);
  OK(KSPSetTolerances(gmres, 1e-10, PETSC_DEFAULT, PETSC_DEFAULT, 40));
  const Vector again = Rhs(large);
  ExpectAllToFailForOne(1, [&] { return KSPSolve(gmres, again, x); });
  EXPECT_EQ(Solve(gmres, Rhs(large)).iterations, 40);
}
#endif

TEST_P(Krylov, RemovesANullSpace) {
  const Matrix neumann = Neumann(60);
  const Outcome own = Solve(neumann, Rhs(neumann), Own());
  EXPECT_GT(own.reason, 0);
  EXPECT_LT(Distance(own.x, Solve(neumann, Rhs(neumann), "-ksp_type gmres -ksp_gmres_restart 60").x), 1e-6);
}

TEST_P(Krylov, SolvesWithNestedVectors) {
  Mat blocks[] = {A, nullptr, nullptr, A};
  Matrix nest;
  Vector rhs;
  OK(MatCreateNest(PETSC_COMM_WORLD, 2, nullptr, 2, nullptr, blocks, nest.out()));
  const Vector first = Rhs(A), second = Ones(A);
  Vec parts[] = {first, second};
  OK(VecCreateNest(PETSC_COMM_WORLD, 2, nullptr, parts, rhs.out()));
  OK(MatNestSetVecType(nest, VECNEST));
  for (const std::string &norm : Norms()) EXPECT_LT(Solve(nest, rhs, Own(norm + "-pc_type none")).residual, 1e-8);
}

TEST_P(Krylov, ScalesByADiagonalThatIsConstantOnEachRankAlone) {
  const int rank = OwnRank();
  const auto value = [=](PetscInt i, PetscInt j) { return i == j ? 3 + 5 * rank : -1; };
  const Matrix layered = Assembled(Banded(300, 300, {-1, 0, 1}, value), MATDIAADAPTIVE);
  for (const std::string &solver : {Own(), std::string("-ksp_type tgmres -ksp_pc_side right ")})
    EXPECT_LT(Solve(layered, Rhs(layered), solver + "-ksp_max_it 40 -ksp_tgmres_verify false").residual, 1e-8)
        << solver;
}

TEST_P(Krylov, FollowsChangesOfValuesPreconditionerAndSize) {
  const Solver ksp = MakeSolver(A, Own());
  EXPECT_LT(Solve(ksp, b).residual, 1e-8);
  OK(MatShift(A, 3));
  EXPECT_LT(Solve(ksp, b).residual, 1e-8);
  for (const PCType type : {PCSOR, PCLUSGS, PCJACOBI}) {
    OK(PCSetType(PcOf(ksp), type));
    EXPECT_LT(Solve(ksp, b).residual, 1e-8) << type;
  }
  const Matrix larger = Assembled(Diffusion(33), MATAIJ);
  OK(KSPReset(ksp));
  OK(KSPSetOperators(ksp, larger, larger));
  EXPECT_LT(Solve(ksp, Rhs(larger)).residual, 1e-8);
}

TEST_P(Krylov, FollowsAMatrixThatAMonitorChangesAndRestores) {
  const Solver ksp = MakeSolver(A, Own("-pc_type none"));
  const auto meddle = [](KSP self, PetscInt, PetscReal, void *) {
    Mat matrix;
    PetscCall(KSPGetOperators(self, &matrix, nullptr));
    PetscCall(MatScale(matrix, 2));
    PetscCall(MatMult(matrix, Rhs(matrix), Rhs(matrix)));
    return MatScale(matrix, 0.5);
  };
  OK(KSPMonitorSet(ksp, meddle, nullptr, nullptr));
  EXPECT_LT(Solve(ksp, b).residual, 1e-8);
}

TEST_P(Krylov, RepeatsBitForBitWhereTheGpuIsFull) {
  const Matrix large =
      Assembled(IsCg() ? Diffusion(OnGpu() ? 601 : 101) : model::Parse(OnGpu() ? "convdiff3d:71" : "convdiff3d:21"),
                MATDIAADAPTIVE);
  for (const SlantMatFormat format : {SLANT_MAT_FORMAT_DIA, SLANT_MAT_FORMAT_CSR})
    for (const std::string &norm : Norms()) {
      OK(MatSlantSetFormat(large, format));
      const auto solve = [&](const std::string &options) {
        return Solve(large, RhsFor(large), options + norm + "-ksp_max_it 8").x;
      };
      const Vector x = solve(Own());
      EXPECT_EQ(LocalValues(x), LocalValues(solve(Own())));
      EXPECT_LT(Distance(x, solve(Stock())), 1e-7);
    }
}

TEST_P(Krylov, ASecondSolveAllocatesNothing) {
  for (const VecType vectors : VectorTypes())
    for (const std::string &solver : {Own(), std::string("-ksp_type tgmres ")})
      for (const char *pc : {"-pc_type jacobi", "-pc_type lusgs", "-pc_type parilut", "-pc_type sor"}) {
        const Solver ksp = MakeSolver(A, solver + pc + " -ksp_max_it 20");
        const Vector rhs = RandomVector(A, Side::Rows, 1, vectors), x = RandomVector(A, Side::Rows, 2, vectors);
        const auto next_object = [&] {
          PetscObjectId id;
          OK(PetscObjectGetId(reinterpret_cast<PetscObject>(Vec(RandomVector(A, Side::Rows, 1, VECSTANDARD))), &id));
          return id;
        };
        OK(KSPSolve(ksp, rhs, x));
        const PetscInt64 allocations = Memory().allocations;
        const PetscObjectId first = next_object(), second = next_object();
        OK(KSPSolve(ksp, rhs, x));
        EXPECT_EQ(Memory().allocations, allocations) << solver << pc;
        EXPECT_EQ(next_object() - second, second - first) << solver << pc;
      }
}

#if defined(PETSC_HAVE_CUDA) && PETSC_VERSION_GE(3, 21, 0)
TEST_P(Krylov, OutlivesAStreamOfTheProgram) {
  if (!OnGpu() || Ranks() > 1) GTEST_SKIP() << "needs a GPU, and PETSc's parallel product ignores the current stream";
  PetscDeviceContext usual, own;
  OK(PetscDeviceContextGetCurrentContext(&usual));
  OK(PetscDeviceContextDuplicate(usual, &own));
  OK(PetscDeviceContextSetStreamType(own, PETSC_STREAM_NONBLOCKING));
  OK(PetscDeviceContextSetUp(own));
  const Solver ksp = MakeSolver(A, Own("-pc_type lusgs"));
  const Outcome before = Solve(ksp, b);
  OK(PetscDeviceContextSynchronize(usual));
  OK(PetscDeviceContextSetCurrentContext(own));
  const Vector x = Rhs(A);
  OK(KSPSolve(ksp, b, x));
  EXPECT_EQ(LocalValues(x), LocalValues(before.x));
  OK(PetscDeviceContextSynchronize(own));
  OK(PetscDeviceContextSetCurrentContext(usual));
  OK(PetscDeviceContextDestroy(&own));
  EXPECT_LT(Solve(ksp, b).residual, 1e-8);
}
#endif

} // namespace
} // namespace slant::test
