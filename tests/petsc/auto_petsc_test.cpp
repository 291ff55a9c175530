// -ksp_type slant with all that a PETSc program may do.
#include "automatic.hpp"

namespace slant::test {
namespace {

const Problem kSkewed = FivePoint(24, 4, -1.3, -0.7);

// From no ranks gathered to all of them.
std::vector<std::string> Gatherings() {
  std::vector<std::string> options;
  for (int ranks = 1; ranks <= Ranks(); ++ranks) options.push_back("-ksp_slant_gather " + std::to_string(ranks) + " ");
  return options;
}

Matrix Wrapped(Mat A) {
  const auto multiply = [](Mat shell, Vec x, Vec y) -> PetscErrorCode {
    Mat inner;
    PetscCall(MatShellGetContext(shell, &inner));
    return MatMult(inner, x, y);
  };
  PetscInt rows;
  Matrix shell;
  OK(MatGetLocalSize(A, &rows, nullptr));
  OK(MatCreateShell(PETSC_COMM_WORLD, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE, A, shell.out()));
  OK(MatShellSetOperation(shell, MATOP_MULT, reinterpret_cast<void (*)()>(+multiply)));
  return shell;
}

std::string TypeOf(PC pc) {
  PCType type;
  OK(PCGetType(pc, &type));
  return type;
}

TEST(AutoInPetsc, TakesAnyMatrixTypeAndFollowsItsValues) {
  std::vector<MatType> types{MATAIJ, MATBAIJ, MATSBAIJ, MATDENSE, MATBDIA};
  if (OnGpu()) types.push_back(MATAIJCUSPARSE);
  const Matrix body = Stock(ElasticBody{5}.problem());
  OK(MatSetOption(body, MAT_SYMMETRIC, PETSC_TRUE));
  for (const std::string &gathering : Gatherings())
    for (const MatType type : types) {
      SCOPED_TRACE(gathering + type);
      const Matrix A = Converted(body, type);
      MatType before, after;
      OK(MatGetType(A, &before));
      const Solver ksp = Automatic(A, gathering);
      ExpectSolves(ksp);
      OK(MatScale(A, 2));
      OK(MatShift(A, 0.01));
      ExpectSolves(ksp);
      OK(MatGetType(A, &after));
      EXPECT_STREQ(before, after);
    }
}

TEST(AutoInPetsc, FollowsTheBlocksOfANest) {
  const Matrix K = Stock(Cells(15, 2, Unit)), B = Stock(Banded(100, 225, {0, 1}));
  Matrix G, A;
  OK(MatTranspose(B, MAT_INITIAL_MATRIX, G.out()));
  const Mat blocks[] = {K, G, B, nullptr};
  OK(MatCreateNest(PETSC_COMM_WORLD, 2, nullptr, 2, nullptr, blocks, A.out()));
  const Solver ksp = Automatic(A);
  ExpectSolves(ksp);
  OK(MatScale(K, 1.5)); // which the nest's own state does not show
  ExpectSolves(ksp);
}

TEST(AutoInPetsc, FollowsANewPatternAndValuesThatChangeUnannounced) {
  for (const std::string &gathering : Gatherings()) {
    const Matrix A = Stock(kSkewed);
    const Solver ksp = Automatic(A, gathering);
    ExpectSolves(ksp);
    OK(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    SetEntry(A, 0, 570, -0.5);
    ExpectSolves(ksp);

    Mat block;
    PetscScalar *values;
    OK(MatGetDiagonalBlock(A, &block));
    OK(MatSeqAIJGetArray(block, &values));
    ExpectSolves(ksp);
    if (OwnRank() == Ranks() - 1) values[0] *= 1.5;
    ExpectSolves(ksp);
    OK(MatSeqAIJRestoreArray(block, &values));
  }
}

TEST(AutoInPetsc, UploadsOnlyWhatHasChanged) {
  const Matrix A = Stock(kSkewed);
  const Solver ksp = Automatic(A, "-ksp_slant_gather 1");
  const Vector b = Rhs(A);
  const Outcome first = Solve(ksp, b);
  const auto copies = [] { return std::pair{EventCount("SlantToGpu"), EventCount("SlantToHost")}; };
  const auto [up, down] = copies();
  const int setups = EventCount("SlantAMGSmoother");
  const PetscInt64 bytes = Memory().gpu_bytes;
  EXPECT_EQ(LocalValues(Solve(ksp, b).x), LocalValues(first.x));
  EXPECT_EQ(EventCount("SlantAMGSmoother"), setups);
  EXPECT_EQ(Memory().gpu_bytes, bytes);
  const int each = TestsGpu();
  EXPECT_EQ(copies(), std::pair(up + each, down + each));
  if (Ranks() > 1) return;
  OK(MatScale(A, 2));
  Solve(ksp, b);
  EXPECT_EQ(copies(), std::pair(up + 3 * each, down + 2 * each));
}

TEST(AutoInPetsc, RenewsThePreconditionerForNewValuesInTheSameMatrix) {
  const Matrix A = Stock(Cells(40, 2, Unit));
  const Solver ksp = Automatic(A);
  ExpectSolves(ksp);
  OK(MatCopy(Stock(Cells(40, 2, Harmonic([](PetscInt i) { return i % 40 < 20 ? 1 : 30; }))), A, SAME_NONZERO_PATTERN));
  EXPECT_LE(ExpectSolves(ksp), ExpectSolves(Automatic(A)) + 3);
}

TEST(AutoInPetsc, LetsThePreconditionerLagWhileItServes) {
  const Matrix A = Stock(Cells(40, 2, Unit));
  const Solver ksp = Automatic(A);
  ExpectSolves(ksp);
  OK(KSPSetReusePreconditioner(ksp, PETSC_TRUE));
  const int setups = EventCount("SlantAMGSmoother");
  OK(MatShift(A, 0.01));
  ExpectSolves(ksp);
  EXPECT_EQ(EventCount("SlantAMGSmoother"), setups);
  OK(MatCopy(Stock(Cells(40, 2, Harmonic([](PetscInt i) { return std::pow(1e6, Noise(i / 400, i % 40 / 10)); }))), A,
             SAME_NONZERO_PATTERN));
  ExpectSolves(ksp);
  EXPECT_THAT(ChoiceOf(ksp), HasSubstr("multigrid"));
}

TEST(AutoInPetsc, MonitorsSeeEveryIterateAndItsTrueResidual) {
  const auto check = [](KSP ksp, PetscInt iteration, PetscReal norm, void *calls) -> PetscErrorCode {
    Vec residual;
    PetscReal true_norm;
    EXPECT_EQ(iteration, (*static_cast<PetscInt *>(calls))++);
    PetscCall(KSPBuildResidual(ksp, nullptr, nullptr, &residual));
    PetscCall(VecNorm(residual, NORM_2, &true_norm));
    EXPECT_NEAR(true_norm, norm, 1e-3 * norm);
    return VecDestroy(&residual);
  };
  for (const std::string &gathering : Gatherings())
    for (const Problem &problem : {kSkewed, Cells(24, 2, Unit), FivePoint(24, 6, -1.3, -0.7)}) {
      const Matrix A = Stock(problem);
      const Solver ksp = Automatic(A, gathering + "-ksp_norm_type preconditioned");
      PetscInt calls = 0;
      OK(KSPMonitorSet(ksp, check, &calls, nullptr));
      const Outcome outcome = Solve(ksp, Rhs(A), RandomVector(A, Side::Columns, 2, nullptr));
      EXPECT_LE(outcome.residual, 1e-8);
      EXPECT_EQ(calls, outcome.iterations + 1);
      calls = 0;
      EXPECT_EQ(Solve(ksp, Rhs(A), outcome.x).iterations, 0);
    }
}

TEST(AutoInPetsc, HonoursLimitsAndTheProgramsOwnTest) {
  const Matrix A = Stock(kSkewed);
  const Vector b = Rhs(A), zero = Rhs(A);
  OK(VecSet(zero, 0));
  for (const std::string &gathering : Gatherings()) {
    const Outcome limited = Solve(Automatic(A, gathering + "-ksp_max_it 3"), b);
    EXPECT_EQ(std::pair(limited.reason, limited.iterations), std::pair(KSP_DIVERGED_ITS, PetscInt(3)));
    EXPECT_LT(limited.residual, 0.1);
    EXPECT_EQ(Solve(Automatic(A, gathering + "-ksp_atol 0.1"), b).reason, KSP_CONVERGED_ATOL);
    EXPECT_EQ(
        Solve(Automatic(A, gathering + "-ksp_convergence_test skip -ksp_norm_type none -ksp_max_it 4"), b).iterations,
        4);
    EXPECT_GT(ExpectSolves(Automatic(A, gathering + "-pc_type jacobi -ksp_gmres_restart 5 -ksp_slant_method gmres")),
              ExpectSolves(Automatic(A, gathering + "-pc_type jacobi -ksp_slant_method gmres")));
    EXPECT_GT(Solve(Automatic(A, gathering), zero).reason, 0);

    const Solver ksp = Automatic(A, gathering);
    const auto after_two = [](KSP, PetscInt iteration, PetscReal, KSPConvergedReason *reason, void *) {
      *reason = iteration == 2 ? KSP_CONVERGED_RTOL : KSP_CONVERGED_ITERATING;
      return kSuccess;
    };
    OK(KSPSetConvergenceTest(ksp, after_two, nullptr, nullptr));
    EXPECT_EQ(Solve(ksp, b).iterations, 2);
  }
}

TEST(AutoInPetsc, AnErrorOfAMonitorReachesEveryRank) {
  const Matrix A = Stock(kSkewed);
  const Solver ksp = Automatic(A, Gatherings().back());
  const auto fail = [](KSP, PetscInt iteration, PetscReal, void *) -> PetscErrorCode {
    PetscCheck(iteration < 2, PETSC_COMM_SELF, PETSC_ERR_USER, "enough");
    return kSuccess;
  };
  OK(KSPMonitorSet(ksp, fail, nullptr, nullptr));
  const Vector b = Rhs(A), x = Rhs(A);
  EXPECT_EQ(ErrorOf([&] { return KSPSolve(ksp, b, x); }), "enough");
  OK(VecLockReadPop(b));
}

TEST(AutoInPetsc, SolvesTransposesAndSeveralRightHandSides) {
  const Matrix A = Stock(kSkewed);
  for (const std::string &gathering : Gatherings()) {
    const Solver ksp = Automatic(A, gathering);
    for (const bool transposed : {true, false, true}) EXPECT_LE(ExpectSolves(ksp, transposed), 25);
    OK(MatShift(A, 0.01));
    ExpectSolves(ksp, true);
  }

  Matrix B, X, product;
  PetscInt rows;
  PetscReal error;
  OK(MatGetLocalSize(A, &rows, nullptr));
  OK(MatCreateDense(PETSC_COMM_WORLD, rows, PETSC_DECIDE, PETSC_DETERMINE, 3, nullptr, B.out()));
  OK(MatSetRandom(B, nullptr));
  OK(MatDuplicate(B, MAT_DO_NOT_COPY_VALUES, X.out()));
  OK(KSPMatSolve(Automatic(A), B, X));
  OK(MatMatMult(A, X, MAT_INITIAL_MATRIX, PETSC_DEFAULT, product.out()));
  OK(MatAXPY(product, -1, B, SAME_NONZERO_PATTERN));
  OK(MatNorm(product, NORM_FROBENIUS, &error));
  EXPECT_LT(error, 1e-6);
}

TEST(AutoInPetsc, GivesTheSolutionWithoutItsPartInTheNullSpace) {
  const Matrix A = Stock(Beside(Cells(20, 2, Insulated), Cells(10, 2, Unit)));
  const Vector mode = Ones(A);
  OK(MatMult(Stock(Banded(500, 500, {0}, [](PetscInt i, PetscInt) { return i < 400 ? 0.05 : 0; })), Ones(A), mode));
  Owned<MatNullSpace, MatNullSpaceDestroy> space;
  const Vec modes[] = {mode};
  OK(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 1, modes, space.out()));
  OK(MatSetNullSpace(A, space));
  const Vector exact = Rhs(A);
  OK(MatNullSpaceRemove(space, exact));
  const Vector b = Times(A, exact);
  OK(VecAXPY(b, 1, mode)); // which no x can give
  for (const std::string &gathering : Gatherings()) {
    const Outcome outcome = Solve(Automatic(A, gathering), b);
    EXPECT_GT(outcome.reason, 0);
    EXPECT_LT(Distance(outcome.x, exact), 1e-6);
  }
}

TEST(AutoInPetsc, KeepsThePreconditionersThatItMust) {
  const Matrix A = Stock(kSkewed);
  for (const std::string type : {"jacobi", "bjacobi", "lusgs", "slantamg"}) {
    const Solver ksp = Automatic(A, "-pc_type " + type);
    ExpectSolves(ksp);
    OK(MatShift(A, 0.01));
    ExpectSolves(ksp);
    ExpectSolves(ksp, true);
    EXPECT_EQ(TypeOf(PcOf(ksp)), type);
    EXPECT_EQ(ViewOf(ksp).find("copies a vector") != std::string::npos, TestsGpu() && type == "bjacobi") << type;
  }

  int calls = 0;
  const Solver with_shell = Automatic(A, A, "", [&](KSP ksp) {
    OK(PCSetType(PcOf(ksp), PCSHELL));
    OK(PCShellSetContext(PcOf(ksp), &calls));
    OK(PCShellSetApply(PcOf(ksp), [](PC pc, Vec r, Vec z) -> PetscErrorCode {
      int *count;
      PetscCall(PCShellGetContext(pc, &count));
      PetscCall(VecCopy(r, z));
      return VecScale(z, 1 + ++*count % 3); // so it varies
    }));
  });
  EXPECT_EQ(ExpectSolves(with_shell), calls);

  for (const PCType type : {PCJACOBI, PCGAMG, PCLU}) {
    const Solver ksp = Automatic(A, A, "", [&](KSP made) { OK(PCSetType(PcOf(made), type)); });
    ExpectSolves(ksp);
    EXPECT_EQ(TypeOf(PcOf(ksp)), PCSLANT);
  }
}

TEST(AutoInPetsc, AGivenPreconditionerThatFailsSaysSo) {
  const Matrix A = Diagonal(30, [](PetscInt i) { return double(i); });
  EXPECT_EQ(Solve(Automatic(A, "-pc_type lusgs"), Rhs(A)).reason, KSP_DIVERGED_PC_FAILED);
}

TEST(AutoInPetsc, TakesMatrixFreeOperators) {
  const Matrix P = Stock(kSkewed), A = Stock(kSkewed);
  OK(MatShift(A, 0.01));
  const Solver ksp = Automatic(Wrapped(A), P, Gatherings().back());
  EXPECT_LE(ExpectSolves(ksp), 25);
  EXPECT_THAT(ViewOf(ksp), HasSubstr("product: the program's own"));
  EXPECT_LE(ExpectSolves(Automatic(A, P, Gatherings().back())), 25);
  ExpectSolves(Automatic(Wrapped(A)));
}

TEST(AutoInPetsc, ItsPreconditionerServesOtherSolvers) {
  const Matrix A = Stock(Cells(24, 2, Unit));
  const Solver ksp = Automatic(A, Gatherings().back() + "-pc_type slant");
  OK(KSPSetType(ksp, KSPCG));
  const Outcome outcome = Solve(ksp, Rhs(A));
  EXPECT_LT(outcome.residual, 1e-6);
  EXPECT_LE(outcome.iterations, 20);
}

TEST(AutoInPetsc, AnotherSolverGetsTheProgramsPreconditionerBack) {
  const Matrix A = Stock(kSkewed);
  const Solver ksp = Automatic(A, A, "", [](KSP made) { OK(PCSetType(PcOf(made), PCSOR)); });
  OK(KSPSetType(ksp, KSPGMRES));
  EXPECT_EQ(TypeOf(PcOf(ksp)), PCSOR);
}

TEST(AutoInPetsc, LeavesAConvertedMatrixAloneAndSeesItsHiddenChanges) {
  const Matrix body = Stock(ElasticBody{4}.problem()), blocks = Converted(body, MATBAIJ),
               dense = Converted(body, MATDENSE);
  PetscObjectState before, after;
  OK(MatGetNonzeroState(blocks, &before));
  ExpectSolves(Automatic(blocks));
  OK(MatGetNonzeroState(blocks, &after));
  EXPECT_EQ(before, after);

  const Solver ksp = Automatic(dense);
  PetscScalar *values;
  OK(MatDenseGetArray(dense, &values));
  PetscScalar *const kept = values;
  OK(MatDenseRestoreArray(dense, &values));
  ExpectSolves(ksp);
  if (OwnRank() == 0) kept[0] *= 2;
  ExpectSolves(ksp);
}

TEST(AutoInPetsc, TakesADeclaredNullSpaceWithAGrainOfSalt) {
  Owned<MatNullSpace, MatNullSpaceDestroy> constants;
  OK(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, constants.out()));
  const Problem insulated = Cells(30, 2, Insulated);
  const Matrix pinned =
      Stock(Changed(insulated, [](PetscInt i, PetscInt j, double value) { return value + (i == 0 && j == 0); }));
  OK(MatSetNullSpace(pinned, constants));
  ExpectSolves(Automatic(pinned));

  // Its rows are divided by their volumes, and b is not quite in the range.
  const Matrix A =
      Stock(Changed(insulated, [](PetscInt i, PetscInt, double value) { return value * (1 + Noise(i, 0)); }));
  OK(MatSetNullSpace(A, constants));
  const Vector exact = Rhs(A);
  OK(MatNullSpaceRemove(constants, exact));
  const Vector b = Times(A, exact);
  OK(VecShift(b, 1e-3));
  const Solver ksp = Automatic(A);
  const Outcome outcome = Solve(ksp, b);
  EXPECT_GT(outcome.reason, 0);
  EXPECT_LT(Distance(outcome.x, exact), 1e-4) << ViewOf(ksp);
}

TEST(AutoInPetsc, TakesAnotherSizeAfterAResetAndRefusesRectangles) {
  const Solver ksp = Automatic(Stock(kSkewed));
  ExpectSolves(ksp);
  OK(KSPReset(ksp));
  const Matrix tiny = Stock(Banded(1, 1, {0})), wide = Stock(Banded(5, 9, {0, 1}));
  OK(KSPSetOperators(ksp, tiny, tiny)); // which leaves ranks empty
  ExpectSolves(ksp);
  OK(KSPReset(ksp));
  OK(KSPSetOperators(ksp, wide, wide));
  EXPECT_THAT(ErrorOf([&] { return KSPSetUp(ksp); }), HasSubstr("only square systems"));
}

TEST(AutoInPetsc, GatheredRanksTakeTheIterationsOfOne) {
  const ElasticBody body{7};
  const Matrix A = Stock(body.problem());
  OK(MatSetNearNullSpace(A, body.rigid_motions(A)));
  const PetscInt apart = ExpectSolves(Automatic(A, Gatherings().front()));
  for (const std::string &gathering : Gatherings()) EXPECT_NEAR(ExpectSolves(Automatic(A, gathering)), apart, 2);
  if (Ranks() == 1) return;
  EXPECT_THAT(ViewOf(Automatic(A, TestsGpu() ? "" : Gatherings().back())), HasSubstr("ranks are gathered onto 1"));
  EXPECT_THAT(ViewOf(Automatic(A, "-ksp_slant_gather 0")), testing::Not(HasSubstr("gathered")));
}

TEST(AutoInPetsc, GathersArraysThatTakeSeveralRounds) {
  const Matrix A = Stock(FivePoint(450, 12, -1.3, -0.7));
  ExpectSolves(Automatic(A, Gatherings().back()));
}

KSPSlantLocation LocationOf(KSP ksp) {
  KSPSlantLocation location;
  ExpectSolves(ksp);
  OK(KSPSlantGetChoice(ksp, &location, nullptr, nullptr));
  return location;
}

TEST(AutoInPetsc, StaysOnTheHostWhereAGpuWouldNotServe) {
  const Matrix small = Stock(kSkewed);
  const std::string free_choice = "-ksp_slant_location auto ";
  EXPECT_EQ(LocationOf(Automatic(small, free_choice)), KSP_SLANT_LOCATION_HOST);
  EXPECT_THAT(ErrorOf([&] { return KSPSlantSetGather(Automatic(small), -2); }),
              HasSubstr("must be PETSC_DECIDE or not negative"));
  if (!TestsGpu()) return;

  const Matrix large = Stock(Cells(40, 3, Unit));
  EXPECT_EQ(LocationOf(Automatic(large)), KSP_SLANT_LOCATION_GPU);
  EXPECT_EQ(LocationOf(Automatic(large, free_choice + "-ksp_slant_gather 1")), KSP_SLANT_LOCATION_GPU);
  for (const int megabytes : {0, 6, 10}) { // so that it runs out at different stages
    for (const char *given : {"", " -pc_type slantamg"}) {
      if (*given && Ranks() > 1) continue; // whose shares may fit
      const Solver ksp = Automatic(large, free_choice + "-ksp_slant_gpu_memory " + std::to_string(megabytes) + given);
      EXPECT_EQ(LocationOf(ksp), KSP_SLANT_LOCATION_HOST) << megabytes << given;
      EXPECT_THAT(ViewOf(ksp), HasSubstr("does not fit"));
    }
  }
}

} // namespace
} // namespace slant::test
