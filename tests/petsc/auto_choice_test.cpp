// What -ksp_type slant chooses, how it recovers, and whether its answers are sound.
#include "automatic.hpp"

namespace slant::test {
namespace {

TEST(Auto, ChoosesByTheMatrix) {
  const struct {
    Problem problem;
    const char *choice;
    PetscInt most_iterations;
  } cases[] = {{Cells(40, 2, Unit), "cg multigrid", 20},
               {Times(-1, Cells(40, 2, Unit)), "cg multigrid", 20},
               {FivePoint(40, 4, -1.3, -0.7), "gmres multigrid", 25},
               {Cells(40, 2, Unit, 2), "cg jacobi", 25},
               {FivePoint(40, 6, -1.3, -0.7), "bcgs jacobi", 20},
               {Flow(24, 1, 0), "gmres stokes", 60},
               {Times(-1, Flow(24, 1, 0, 0.1)), "gmres stokes", 60},
               {Flow(24, 0, 1), "gmres darcy", 30},
               {Times(-1, Flow(24, 1, 2)), "gmres darcy", 40}};
  for (const auto &[problem, choice, most_iterations] : cases) {
    SCOPED_TRACE(choice);
    const Solver ksp = Automatic(Stock(problem));
    EXPECT_LE(ExpectSolves(ksp), most_iterations);
    EXPECT_EQ(ChoiceOf(ksp), choice);
  }
}

TEST(Auto, FindsOneUnsymmetricEntry) {
  const Matrix A = Stock(Cells(40, 2, Unit));
  const Solver ksp = Automatic(A);
  ExpectSolves(ksp);
  SetEntry(A, 700, 701, -1.001);
  ExpectSolves(ksp);
  EXPECT_EQ(ChoiceOf(ksp), "gmres multigrid");
}

TEST(Auto, FindsBlocksAndTakesModes) {
  const ElasticBody body{8};
  const Matrix A = Stock(body.problem());
  const PetscInt without_modes = ExpectSolves(Automatic(A));
  OK(MatSetNearNullSpace(A, body.rigid_motions(A)));
  const Solver ksp = Automatic(A);
  EXPECT_LT(ExpectSolves(ksp), without_modes);
  EXPECT_THAT(ViewOf(ksp), HasSubstr("modes: 6"));

  Problem undeclared = ElasticBody{6}.problem(); // whose points divide evenly among the ranks
  undeclared.block = 1;
  EXPECT_THAT(ViewOf(Automatic(Stock(undeclared))), HasSubstr("blocks of 3"));
}

TEST(Auto, TakesTheNodesOfADiscontinuousElementForOneField) {
  constexpr PetscInt kSide = 36; // whose cells divide evenly among the ranks
  // Each cell has its own four corners, which a penalty ties to its neighbours'.
  const Solver ksp = Automatic(Stock(Summed(4 * kSide * kSide, 1, [](const AddEntry &add) {
    for (PetscInt i = 0; i < 4 * kSide * kSide; ++i)
      for (const int axis : {0, 1}) {
        const PetscInt across = i ^ (1 << axis), stride = axis == 0 ? 4 : 4 * kSide;
        add(i, i, 5), add(i, across, -1), add(i, i ^ 3, 0);
        for (const PetscInt step : {-1, 1}) {
          const PetscInt place = i / stride % kSide + step, facing = across + step * stride;
          if (place < 0 || place >= kSide) continue;
          for (const PetscInt k : {0, 1, 2, 3}) add(i, facing ^ k, k == 0 && step * (i - across) > 0 ? -4 : 0);
        }
      }
  })));
  EXPECT_LE(ExpectSolves(ksp), 35);
  EXPECT_THAT(ViewOf(ksp), HasSubstr("blocks of 4"));
}

TEST(Auto, DoesNotTakeBubblesForAMassTerm) {
  const Problem flow = Flow(20, 1, 0);
  const Solver ksp = Automatic(Stock(Summed(3 * flow.rows, 1, [&](const AddEntry &add) {
    for (PetscInt i = 0; i < flow.rows; ++i) {
      Row row;
      flow.fill(i, row);
      for (const auto &[j, value] : row) add(i, j, value);
    }
    for (PetscInt bubble = flow.rows; bubble < 3 * flow.rows; ++bubble) { // each between two cells' pressures
      const PetscInt pressure = 3 * (bubble % (flow.rows / 3 - 1)) + 2;
      add(bubble, bubble, 20);
      for (const PetscInt k : {0, 1}) add(bubble, pressure + 3 * k, k - 0.5), add(pressure + 3 * k, bubble, k - 0.5);
    }
  })));
  ExpectSolves(ksp);
  EXPECT_EQ(ChoiceOf(ksp), "gmres stokes");
}

TEST(Auto, TriesDarcyBeforeLu) {
  const Problem pipe = Banded(1800, 1800, {-1, 0, 1}, [](PetscInt i, PetscInt j) { // fluxes and pressures in turn
    return i == j ? 1 - i % 2 : 1 - 2 * (std::min(i, j) % 2);
  });
  const Solver ksp = Automatic(Stock(Beside(pipe, Cells(40, 2, Unit)))); // whose rows are mostly without a mass
  EXPECT_THAT(ViewOf(ksp), HasSubstr("method: gmres with stokes"));
  ExpectSolves(ksp);
  EXPECT_EQ(ChoiceOf(ksp), "gmres darcy");
}

TEST(Auto, WaitsForCgToFindTheModesThatMultigridLacks) {
  // The signs of the smooth modes alternate from one piece of this chain to the next.
  const Matrix A = Stock(Banded(1200, 1200, {-1, 0, 1}, [](PetscInt i, PetscInt j) {
    return i == j ? 2 : std::max(i, j) % 8 == 0 ? 1 : -1;
  }));
  const Solver ksp = Automatic(A), hurried = Automatic(A, "-ksp_max_it 100");
  EXPECT_GT(Solve(ksp, Rhs(A)).reason, 0);
  EXPECT_EQ(ChoiceOf(ksp), "cg multigrid") << ViewOf(ksp);
  EXPECT_GT(Solve(hurried, Rhs(A)).reason, 0);
  EXPECT_EQ(ChoiceOf(hurried), "gmres lu");
}

TEST(Auto, SaddlePointsTakeIterationsThatHardlyGrow) {
  for (const auto &[preconditioner, viscosity, drag] : {std::tuple{"stokes", 1.0, 0.0}, {"darcy", 0.0, 1.0}}) {
    const std::string options = std::string("-ksp_slant_preconditioner ") + preconditioner;
    const PetscInt coarse = ExpectSolves(Automatic(Stock(Flow(16, viscosity, drag)), options));
    EXPECT_LE(ExpectSolves(Automatic(Stock(Flow(48, viscosity, drag)), options)), coarse + 20) << preconditioner;
  }
}

TEST(Auto, ADefiniteMatrixBesideASaddlePointIsLeftAside) {
  const Problem flow = Flow(20, 1, 0);
  const auto diagonal_blocks = [](PetscInt i, PetscInt j, double value) {
    return i % 3 < 2 && j % 3 < 2 ? value : i == j;
  };
  const Solver ksp = Automatic(Stock(flow), Stock(Changed(flow, diagonal_blocks)));
  ExpectSolves(ksp);
  EXPECT_EQ(ChoiceOf(ksp), "gmres stokes");
}

TEST(Auto, GoesOnWithSomethingStrongerAndRemembersIt) {
  // Most rows suit Jacobi, but the others need multigrid.
  const Solver ksp = Automatic(Stock(Beside(Cells(70, 2, Unit, 1), Cells(50, 2, Unit))));
  const PetscInt first = ExpectSolves(ksp);
  EXPECT_EQ(ChoiceOf(ksp), "cg multigrid");
  EXPECT_THAT(ViewOf(ksp), HasSubstr("gave up: cg with jacobi"));
  EXPECT_LT(ExpectSolves(ksp), first - 8);
}

TEST(Auto, SolvesIndefiniteSystemsAndCurlCurl) {
  for (const double shift : {-0.02, -0.4, -2.5}) {
    SCOPED_TRACE(shift);
    EXPECT_LT(ExpectSolves(Automatic(Stock(Cells(30, 2, Unit, shift)))), 400);
  }
  for (const double mass : {0.01, -0.3}) EXPECT_LT(ExpectSolves(Automatic(CurlCurl(6, mass))), 400) << mass;
}

TEST(Auto, PivotsWhereTheDiagonalIsEmpty) {
  const Problem shuffled{500, 500, 1, [](PetscInt i, Row &row) {
                           for (const PetscInt k : {1, 2, 3})
                             row.push_back({(7 * i + 50 * k + 1) % 500, k == 2 ? 2 : Noise(i, k)});
                         }};
  const Solver ksp = Automatic(Stock(shuffled), "-ksp_slant_preconditioner lu");
  EXPECT_LE(ExpectSolves(ksp), 2);
  ExpectSolves(ksp, true);
  ExpectSolves(Automatic(Stock(shuffled)));
}

TEST(Auto, FactorsAsSparselyWhateverTheOrderOfTheEquations) {
  const Problem grid = Cells(40, 2, Unit);
  const Problem shuffled{grid.rows, grid.rows, 1, [&](PetscInt i, Row &row) { grid.fill(i * 617 % grid.rows, row); }};
  const auto entries_of_factors = [](const Problem &problem, const std::string &options) {
    const Solver ksp = Automatic(Stock(problem), options);
    ExpectSolves(ksp);
    return NumberIn(ksp, "core, entries: ");
  };
  EXPECT_LT(entries_of_factors(shuffled, ""), 1.2 * entries_of_factors(grid, "-ksp_slant_preconditioner lu"));
}

TEST(Auto, RefusesQuicklyWhatHasNoSolution) {
  const Matrix singular = Stock(Cells(30, 2, Insulated)), flow = Stock(Flow(12, 1, 0));
  const Solver ksp = Automatic(singular);
  EXPECT_THAT(ViewOf(ksp), HasSubstr("the constants in its null space"));
  const Outcome outcome = Solve(ksp, Ones(singular));
  EXPECT_EQ(outcome.reason, KSP_DIVERGED_BREAKDOWN);
  EXPECT_EQ(outcome.iterations, 0);

  const Solver of_flow = Automatic(flow);
  const Outcome inflow = Solve(of_flow, Ones(flow));
  EXPECT_LT(inflow.reason, 0);
  EXPECT_LT(inflow.iterations, 1000);
  EXPECT_LE(inflow.residual, 1);
  ExpectSolves(of_flow);
  EXPECT_EQ(ChoiceOf(of_flow), "gmres stokes");
}

TEST(Auto, ReportsNumbersThatAreNotFiniteAndRecovers) {
  const Matrix A = Stock(Cells(20, 2, Unit));
  const Solver ksp = Automatic(A);
  SetEntry(A, 300, 300, std::nan(""));
  EXPECT_EQ(Solve(ksp, Rhs(A)).reason, KSP_DIVERGED_NANORINF);
  SetEntry(A, 300, 300, 4);
  const Vector b = Rhs(A);
  OK(VecScale(b, std::nan("")));
  EXPECT_EQ(Solve(ksp, b).reason, KSP_DIVERGED_NANORINF);
  ExpectSolves(ksp);
  EXPECT_EQ(ChoiceOf(ksp), "cg multigrid");
}

// A small residual says nothing here unless the rows are weighed.
void ExpectAccurate(const Problem &problem, const std::string &options = "", bool guesses_large_rows = false) {
  const Matrix A = Stock(problem);
  const Vector exact = Rhs(A), b = Times(A, exact), guess = Rhs(A);
  OK(MatGetDiagonal(A, guess));
  OK(VecPointwiseDivide(guess, b, guess));
  const Solver ksp = Automatic(A, options);
  const Outcome outcome = Solve(ksp, b, guesses_large_rows ? Vec(guess) : nullptr);
  EXPECT_GT(outcome.reason, 0) << ViewOf(ksp);
  EXPECT_LT(Distance(outcome.x, exact), 1e-4) << ViewOf(ksp);
}

TEST(Auto, IsSoundWithPenalties) {
  for (const double penalty : {1e10, 1e30})
    for (const double convection : {0.0, 0.3}) {
      SCOPED_TRACE(testing::Message() << penalty << " " << convection);
      const auto held = [=](PetscInt i, PetscInt j, double value) { return i == j && i % 30 == 0 ? penalty : value; };
      const Problem problem = Changed(FivePoint(30, 4, -1 - convection, -1 + convection), held);
      ExpectAccurate(problem);
      ExpectAccurate(problem, "", true);
      ExpectAccurate(problem, "-pc_type jacobi");
    }
}

TEST(Auto, IsSoundWithBadlyScaledRows) {
  const auto scale = [](PetscInt i) { return std::pow(10, 16 * Noise(i, 1) - 8); };
  const Problem problem = Cells(30, 2, Unit);
  ExpectAccurate(Changed(problem, [=](PetscInt i, PetscInt, double value) { return scale(i) * value; }));
  ExpectAccurate(Beside(Times(1e12, problem), problem));
  ExpectAccurate(Beside(Times(1e-20, Cells(30, 2, Unit, 4)), problem));
}

TEST(Auto, AProgramsOwnTestIsNotMisledByAPenalty) {
  const Matrix A = Stock(Changed(Cells(30, 2, Unit),
                                 [](PetscInt i, PetscInt j, double value) { return i == j && i < 30 ? 1e30 : value; }));
  const auto relative = [](KSP, PetscInt iteration, PetscReal norm, KSPConvergedReason *reason, void *first) {
    if (iteration == 0) *static_cast<PetscReal *>(first) = norm;
    *reason = norm <= 1e-8 * *static_cast<PetscReal *>(first) ? KSP_CONVERGED_RTOL : KSP_CONVERGED_ITERATING;
    return kSuccess;
  };
  const Solver ksp = Automatic(A);
  PetscReal first;
  OK(KSPSetConvergenceTest(ksp, relative, &first, nullptr));
  EXPECT_LT(Distance(Solve(ksp, Times(A, Rhs(A))).x, Rhs(A)), 1e-4);
}

// As with a prescribed displacement of steel in SI units. The rounding errors of the residual exceed b.
TEST(Auto, KeepsMultigridWhereDirichletRowsAreTiny) {
  const auto with_modulus = [](double modulus) {
    return Stock(Changed(Cells(40, 2, Unit),
                         [=](PetscInt i, PetscInt j, double value) { return i < 40 ? i == j : modulus * value; }));
  };
  const Matrix even = with_modulus(1);
  const Vector b = Times(Stock(Banded(1600, 1600, {0}, [](PetscInt i, PetscInt) { return i < 40; })), Ones(even));
  const Outcome expected = Solve(Automatic(even), b);
  for (const double modulus : {2e8, 2e11, 2e15}) {
    const Solver ksp = Automatic(with_modulus(modulus));
    const Outcome outcome = Solve(ksp, b);
    EXPECT_GT(outcome.reason, 0) << modulus;
    EXPECT_LT(Distance(outcome.x, expected.x), 1e-6) << modulus;
    EXPECT_EQ(ChoiceOf(ksp), "gmres multigrid") << modulus << ViewOf(ksp);
  }
}

TEST(Auto, DoesNotExcuseAHugeSolutionOfASingularSystem) {
  const auto rough = [](PetscInt i, PetscInt j, int) { return j < 0 ? 0 : 1 + Noise(std::min(i, j), std::max(i, j)); };
  const Matrix A = Stock(Beside(Cells(20, 2, rough), Cells(20, 2, Unit)));
  for (const double excess : {1e-5, 1e-6, 1e-7}) {
    const Vector b = Times(A, Rhs(A));
    OK(VecShift(b, excess));
    EXPECT_LT(Solve(Automatic(A), b).reason, 0) << excess;
  }
}

TEST(Auto, ForgetsFailuresThatNoLongerApply) {
  const Matrix A = Stock(Cells(30, 2, Unit, -2.5));
  const Solver ksp = Automatic(A);
  ExpectSolves(ksp);
  OK(MatShift(A, 2.5));
  ExpectSolves(ksp);
  EXPECT_EQ(ChoiceOf(ksp), "cg multigrid");

  const Matrix diagonal = Diagonal(30, [](PetscInt i) { return double(i); });
  const Solver fixed = Automatic(diagonal, "-ksp_slant_preconditioner lusgs");
  EXPECT_EQ(Solve(fixed, Rhs(diagonal)).reason, KSP_DIVERGED_PC_FAILED);
  OK(MatShift(diagonal, 1));
  ExpectSolves(fixed);
}

TEST(Auto, TakesACheapLuAfterTheFirstFailure) {
  const Solver ksp = Automatic(Stock(FivePoint(60, 4, -51, 49)));
  ExpectSolves(ksp);
  EXPECT_THAT(ViewOf(ksp), testing::Not(HasSubstr("parilut")));
  EXPECT_EQ(ChoiceOf(ksp), "gmres lu");
}

TEST(Auto, AcceptsAResidualThatIsOnlyRounding) {
  for (const double convection : {0.0, 0.3}) {
    const Matrix A = Stock(FivePoint(30, 4, -1 - convection, -1 + convection));
    const Solver ksp = Automatic(A, "-ksp_rtol 1e-20");
    const Outcome outcome = Solve(ksp, Rhs(A));
    EXPECT_EQ(outcome.reason, KSP_CONVERGED_HAPPY_BREAKDOWN);
    EXPECT_LT(outcome.residual, 1e-12);
    EXPECT_THAT(ChoiceOf(ksp), HasSubstr("multigrid")) << ViewOf(ksp);
  }
}

TEST(Auto, StartsFromZeroWhereAGuessIsFarOff) {
  const Matrix A = Stock(Flow(6, 1, 1));
  for (const double size : {1e6, 1e200}) {
    const Vector b = Times(A, Rhs(A)), guess = Rhs(A);
    OK(VecScale(guess, size));
    const Outcome outcome = Solve(Automatic(A), b, guess);
    EXPECT_GT(outcome.reason, 0) << size;
    EXPECT_LE(outcome.residual, 1.01e-8) << size;
  }
}

TEST(Auto, PrintsOptionsThatFixItsChoice) {
  const Matrix A = Stock(Flow(16, 1, 0));
  const Solver ksp = Automatic(A);
  const PetscInt iterations = ExpectSolves(ksp);
  const std::string label = "to fix this choice: ", view = ViewOf(ksp),
                    rest = view.substr(view.find(label) + label.size());
  const Solver fixed = Automatic(A, rest.substr(0, rest.find('\n')));
  EXPECT_EQ(ExpectSolves(fixed), iterations);
  EXPECT_THAT(ViewOf(fixed), HasSubstr("gmres with stokes"));

  // A fixed choice does not fall back.
  const Matrix indefinite = Stock(Cells(20, 2, Unit, -0.5));
  EXPECT_LT(
      Solve(Automatic(indefinite, "-ksp_slant_method cg -ksp_slant_preconditioner jacobi"), Rhs(indefinite)).reason, 0);
}

#ifdef PETSC_USE_COMPLEX
TEST(Auto, TellsHermitianFromComplexSymmetric) {
  const Matrix hermitian = Stock(Cells(30, 2, Unit, 0.2)), symmetric = Stock(Cells(30, 2, Unit, 2));
  OK(MatAXPY(hermitian, PETSC_i, Stock(FivePoint(30, 0, 0.05, -0.05)), SAME_NONZERO_PATTERN));
  OK(MatShift(symmetric, PETSC_i));
  for (const auto &[A, words] :
       {std::pair<Mat, const char *>{hermitian, "Hermitian"}, {symmetric, "complex symmetric"}}) {
    const Solver ksp = Automatic(A);
    ExpectSolves(ksp);
    ExpectSolves(ksp, true);
    EXPECT_THAT(ViewOf(ksp), HasSubstr(words));
    EXPECT_THAT(ChoiceOf(ksp), testing::StartsWith("cg "));
  }
  ExpectSolves(Automatic(CurlCurl(6, PETSC_i / 81.0)));
}
#endif

} // namespace
} // namespace slant::test
