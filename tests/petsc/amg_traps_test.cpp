// What users of other multigrid libraries report most often.
#include "multigrid.hpp"

namespace slant::test {
namespace {

const Problem kDirichlet = Cells(64, 2, Unit), kNeumann = Cells(64, 2, Insulated);
const std::string kBothCoarsenings[] = {"-pc_slantamg_boxes 1 ", "-pc_slantamg_boxes 0 "};

Vector InRangeOf(Mat A) { return Times(A, Rhs(A)); }

TEST(AmgTraps, SingularCoarseLevels) {
  for (const std::string &coarsening : kBothCoarsenings)
    for (const Problem &problem : {kNeumann, Beside(kNeumann, kNeumann), Cells(10, 2, Insulated)}) {
      const Matrix A = RealMatrix(problem);
      EXPECT_LE(IterationsOf(MakeSolver(A, kAmgCg + coarsening), InRangeOf(A)), 13);
      for (const std::string solver : {"slantcg", "gmres -ksp_norm_type preconditioned"})
        EXPECT_LT(
            Solve(A, Ones(A), std::string(kAmg).append(coarsening).append("-ksp_max_it 40 -ksp_type ").append(solver))
                .reason,
            0)
            << solver;
      Owned<MatNullSpace, MatNullSpaceDestroy> constants;
      OK(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, constants.out()));
      OK(MatSetNullSpace(A, constants));
      EXPECT_LE(IterationsOf(MakeSolver(A, kAmgCg + coarsening), InRangeOf(A)), 13);
    }
}

// The last level's null pivot holds the rounding errors of the large rows, even where no large row is left.
TEST(AmgTraps, ASingularMatrixWithJumps) {
  for (const PetscInt m : {40, 100})
    for (const double contrast : {1e4, 1e6}) {
      SCOPED_TRACE(testing::Message() << m << " " << contrast);
      const Matrix A = RealMatrix(Islands(m, contrast));
      const Solver ksp = MakeSolver(A, kAmg + "-ksp_type cg -ksp_norm_type preconditioned");
      EXPECT_LE(IterationsToConverge(ksp, InRangeOf(A)), 20);
      PetscReal largest;
      OK(VecNorm(Applied(PcOf(ksp), Ones(A)), NORM_INFINITY, &largest));
      EXPECT_LT(largest, 100 * double(m * m) * contrast);
    }
}

TEST(AmgTraps, CoarseningThatStalls) {
  const auto identity = [](PetscInt n) { return Banded(n, n, {0}, [](PetscInt, PetscInt) { return 1; }); };
  const Problem pairs{4000, 4000, 1, [](PetscInt i, Row &row) { row = {{i, 2}, {i ^ 1, -1}}; }};
  for (const Problem &problem : {identity(20000), Cells(
                                                      64, 2, [](PetscInt, PetscInt, int) { return 1e-6; }, 1)}) {
    const Solver ksp = MakeSolver(RealMatrix(problem), kAmgCg);
    EXPECT_LE(IterationsOf(ksp), 2);
    EXPECT_TRUE(Shows(ksp, "levels: 1,") && Shows(ksp, "only smoothed"));
  }
  const Solver ksp = MakeSolver(RealMatrix(Beside(Beside(kDirichlet, identity(20000)), pairs)), kAmgCg);
  EXPECT_LE(IterationsOf(ksp), 14);
  EXPECT_LT(NumberIn(PcOf(ksp), "grid complexity: "), 1.15);
  EXPECT_EQ(AmgIterations(identity(1)), 1);
}

std::vector<PetscScalar> AllValues(Vec v) {
  Owned<VecScatter, VecScatterDestroy> scatter;
  Vector all;
  OK(VecScatterCreateToAll(v, scatter.out(), all.out()));
  OK(VecScatterBegin(scatter, v, all, INSERT_VALUES, SCATTER_FORWARD));
  OK(VecScatterEnd(scatter, v, all, INSERT_VALUES, SCATTER_FORWARD));
  return LocalValues(all);
}

// Forms the preconditioner's matrix, and factors it as L D L'.
void ExpectSymmetricAndDefinite(PC pc, Mat A, PetscInt n) {
  std::vector<std::vector<PetscScalar>> columns;
  const Vector unit = Ones(A);
  for (PetscInt j = 0; j < n; ++j) {
    OK(VecSet(unit, 0));
    if (Owns(A, j)) OK(VecSetValue(unit, j, 1, INSERT_VALUES));
    OK(VecAssemblyBegin(unit));
    OK(VecAssemblyEnd(unit));
    columns.push_back(AllValues(Applied(pc, unit)));
  }
  std::vector<double> entries;
  double asymmetry = 0;
  for (PetscInt j = 0; j < n; ++j)
    for (PetscInt i = 0; i < n; ++i) {
      asymmetry = std::max<double>(asymmetry, PetscAbsScalar((columns[j][i] - columns[i][j]) / columns[j][j]));
      entries.push_back(PetscRealPart(columns[j][i]));
    }
  EXPECT_LT(asymmetry, 1e-6);
  for (double *pivot_row = entries.data(), *end = pivot_row + n * n; pivot_row < end; pivot_row += n) {
    const auto k = (pivot_row - entries.data()) / n;
    ASSERT_GT(pivot_row[k], 0) << "pivot " << k;
    for (double *row = pivot_row + n; row < end; row += n)
      for (PetscInt j = n - 1; j >= k; --j) row[j] -= row[k] / pivot_row[k] * pivot_row[j];
  }
}

TEST(AmgTraps, APreconditionerThatIsNotDefinite) {
  const ElasticBody body{4};
  const Problem mass = Changed(model::Parse("box3d:6"), [](PetscInt i, PetscInt j, double) {
    return std::pow(0.25, (i % 6 != j % 6) + (i / 6 % 6 != j / 6 % 6) + (i / 36 != j / 36));
  });
  const Problem nearly_ones = Banded(8, 8, {-7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7},
                                     [](PetscInt i, PetscInt j) { return i == j ? 1 : 0.9; });
  for (const Problem &problem :
       {mass, nearly_ones, Cells(15, 2, Unit), Cells(15, 2, Insulated), model::Parse("aniso2d:15"), body.problem()}) {
    const Matrix A = RealMatrix(problem);
    if (problem.block == 3) OK(MatSetNearNullSpace(A, body.rigid_motions(A)));
    for (const std::string steps : {"2", "3"})
      ExpectSymmetricAndDefinite(
          MakePc(A, std::string(kAmg).append("-pc_slantamg_coarse_size 6 -pc_slantamg_smoothing_steps ").append(steps)),
          A, problem.rows);
  }
}

TEST(AmgTraps, ElasticityByEveryRoute) {
  const ElasticBody body{12};
  const Matrix A = RealMatrix(body.problem(), MATAIJ);
  const PetscInt without_modes = IterationsOf(MakeSolver(A, kAmgCg));
  const Solver by_coordinates = MakeSolver(A, kAmgCg);
  PetscInt begin, end;
  OK(MatGetOwnershipRange(A, &begin, &end));
  OK(PCSetCoordinates(PcOf(by_coordinates), 3, (end - begin) / 3, body.coordinates().data() + begin));
  const PetscInt with_modes = IterationsOf(by_coordinates);
  EXPECT_LE(with_modes, std::min<PetscInt>(16, 2 * without_modes / 3));
  EXPECT_TRUE(Shows(by_coordinates, "modes: 6"));
  OK(MatSetOption(A, MAT_SYMMETRIC, PETSC_TRUE));
  for (const MatType type : {MATBAIJ, MATSBAIJ, MATBDIA}) {
    const Matrix other = Converted(A, type);
    OK(MatSetNearNullSpace(other, body.rigid_motions(other)));
    EXPECT_NEAR(IterationsOf(MakeSolver(other, kAmgCg)), with_modes, 1) << type;
  }
}

TEST(AmgTraps, AFreeBodyWhoseNullSpaceGivesTheModes) {
  const ElasticBody body{9, 1, 0};
  const Matrix A = RealMatrix(body.problem());
  OK(MatSetNullSpace(A, body.rigid_motions(A)));
  const Solver ksp = MakeSolver(A, kAmgCg);
  EXPECT_LE(IterationsOf(ksp, InRangeOf(A)), 14);
  EXPECT_TRUE(Shows(ksp, "modes: 6"));
}

// Two components of velocity and a pressure at each point, with no entry on the pressure's diagonal.
Problem SaddlePoint(PetscInt m) {
  return Summed(3 * m * m, 1, [&](const AddEntry &add) {
    for (PetscInt i = 0; i < m * m; ++i)
      for (const PetscInt axis : {0, 1}) {
        Row row;
        Cells(m, 2, Unit).fill(i, row);
        for (const model::Entry &entry : row) {
          add(3 * i + axis, 3 * entry.column + axis, entry.value);
          const double gradient = entry.column == i ? 1 : entry.column == i - (axis ? m : 1) ? -1 : 0;
          if (gradient != 0)
            add(3 * i + axis, 3 * entry.column + 2, gradient), add(3 * entry.column + 2, 3 * i + axis, gradient);
        }
      }
  });
}

TEST(AmgTraps, MatricesThatMultigridDoesNotSuit) {
  const auto convection = [](double upstream, double downstream) {
    return Cells(48, 2, [=](PetscInt i, PetscInt j, int axis) {
      return axis || j < 0 ? 1 + (axis || i % 48 ? 0 : upstream) : 1 + (j < i ? upstream : downstream);
    });
  };
  EXPECT_LE(AmgIterations(convection(100, 0), kAmgGmres), 30);
  Problem blocked = SaddlePoint(16);
  blocked.block = 3;
  for (const Problem &problem :
       {convection(5, -5), convection(50, -50), Cells(48, 2, Unit, -0.5), SaddlePoint(16), blocked}) {
    const Matrix A = RealMatrix(problem);
    const Outcome outcome = Solve(A, Rhs(A), kAmg + "-ksp_type gmres -ksp_norm_type preconditioned");
    EXPECT_TRUE(outcome.reason < 0 || outcome.residual < 1e-5) << outcome.residual;
    EXPECT_FALSE(PetscIsInfOrNanReal(outcome.residual));
  }
  EXPECT_TRUE(Ranks() > 1 || Shows(MakePc(RealMatrix(Cells(64, 2, Unit, -0.5)), kAmg), "coarse levels dropped"));
}

TEST(AmgTraps, AHierarchyThatGoesStale) {
  const auto layered = [](int strong_axis, double jitter) {
    return Cells(64, 2, [=](PetscInt i, PetscInt j, int axis) {
      return (axis == strong_axis ? 1 : 1e-3) * (1 + jitter * Noise(std::min(i, j), std::max(i, j)));
    });
  };
  const auto heat = [](double step) {
    return Cells(
        64, 2, [=](PetscInt, PetscInt, int) { return step; }, 1);
  };
  struct Change {
    Problem before, after;
    bool is_reused;
  };
  for (const Change &change : {Change{layered(0, 0), layered(0, 0.1), true},
                               {layered(0, 0), Times(1e6, layered(0, 0)), true},
                               {layered(0, 0), layered(1, 0), false},
                               {heat(0), heat(100), false},
                               {heat(1), heat(100), false},
                               {heat(100), heat(0), false}})
    for (const std::string &coarsening : kBothCoarsenings) {
      const Matrix A = RealMatrix(change.before), after = RealMatrix(change.after);
      const Solver ksp = MakeSolver(A, kAmgCg + coarsening);
      IterationsOf(ksp);
      OK(MatCopy(after, A, SAME_NONZERO_PATTERN));
      EXPECT_LE(IterationsOf(ksp), IterationsOf(MakeSolver(after, kAmgCg + coarsening)) + 1);
      EXPECT_EQ(Shows(ksp, "reused"), change.is_reused);
      OK(PCSlantAMGSetReuse(PcOf(ksp), PETSC_FALSE));
      for (int solve = 0; solve < 2; ++solve) OK(MatScale(A, 2)), IterationsOf(ksp);
      EXPECT_FALSE(Shows(ksp, "reused"));
    }
}

// The bounds are what PETSc 3.18's GAMG takes on such problems with its defaults, or far less.
TEST(AmgTraps, AnisotropyAndJumpsWithOneThreshold) {
  const Problem bilinear = Changed(model::Parse("aniso2d:64"), [](PetscInt i, PetscInt j, double) {
    const bool along = i % 64 != j % 64, across = i / 64 != j / 64;
    return (along ? -1 : 2) * (across ? 1 : 4) + 1e-4 * (along ? 1 : 4) * (across ? -1 : 2);
  });
  EXPECT_LE(AmgIterations(Cells(64, 2, [](PetscInt, PetscInt, int axis) { return axis ? 1e-4 : 1; })), 14);
  EXPECT_LE(AmgIterations(bilinear), 45);
  EXPECT_LE(AmgIterations(Cells(64, 2, Harmonic([](PetscInt i) { return std::pow(10, 6 * Noise(i, 0) - 3); }))), 30);
}

TEST(AmgTraps, ADenseRowAndColumn) {
  constexpr PetscInt n = 64 * 64;
  const Problem grid = Cells(64, 2, Unit, 1e-3);
  const Problem bordered{n + 1, n + 1, 1, [=](PetscInt i, Row &row) {
                           if (i < n) grid.fill(i, row);
                           for (PetscInt j = i < n ? n : 0; j <= n; ++j) row.push_back({j, i == j ? 5.096 : -1e-3});
                         }};
  const Solver ksp = MakeSolver(RealMatrix(bordered), kAmgCg);
  EXPECT_LE(IterationsOf(ksp), 15);
  EXPECT_LT(Complexity(ksp), 1.5);
  EXPECT_EQ(AmgIterations(Dominant(Bordered(Tridiagonal(400))),
                          kAmgGmres + "-pc_slantamg_coarse_size 400 -pc_slantamg_precision double"),
            1);
}

TEST(AmgTraps, SignScaleAndPenalties) {
  const auto scale = [](PetscInt i) { return std::pow(10, 6 * Noise(i, 0) - 3); };
  for (const std::string &coarsening : kBothCoarsenings) {
    const Matrix A = RealMatrix(kDirichlet);
    EXPECT_EQ(History(RealMatrix(Times(-1, kDirichlet)), Rhs(A), kAmgGmres + coarsening),
              History(A, Rhs(A), kAmgGmres + coarsening));

    const Matrix scaled = RealMatrix(
        Changed(kDirichlet, [&](PetscInt i, PetscInt j, double value) { return value * (scale(i) * scale(j)); }));
    EXPECT_LE(IterationsOf(MakeSolver(scaled, kAmgCg + coarsening), InRangeOf(scaled)), 14);

    const Matrix held = RealMatrix(
        Changed(kNeumann, [](PetscInt i, PetscInt j, double value) { return i == j && i < 64 ? 1e30 : value; }));
    const Outcome outcome = Solve(held, InRangeOf(held), kAmgCg + coarsening + "-ksp_norm_type preconditioned");
    EXPECT_LT(Distance(outcome.x, Rhs(held)), 1e-6);
    EXPECT_LE(outcome.iterations, 16);
  }
}

TEST(AmgTraps, TheRangeAndRoundingOfSinglePrecision) {
  const Problem nearly_singular = Cells(
      16, 3, [](PetscInt, PetscInt j, int) { return j < 0 ? 0 : 0.3; }, 1e-9);
  for (const std::string &coarsening : kBothCoarsenings) {
    const std::string options = kAmgCg + coarsening + "-ksp_atol 0 ";
    const PetscInt usual = AmgIterations(kDirichlet, options + "-pc_slantamg_precision double");
    for (const double factor : {1.0, 1e42, 1e-42})
      EXPECT_NEAR(AmgIterations(Times(factor, kDirichlet), options), usual, 1) << factor;
    const Matrix A = RealMatrix(kDirichlet), B = RealMatrix(nearly_singular);
    for (const double factor : {1e25, 1e-25}) {
      const Vector b = Rhs(A);
      OK(VecScale(b, factor));
      EXPECT_NEAR(IterationsOf(MakeSolver(A, options), b), usual, 1);
    }
    EXPECT_NEAR(IterationsOf(MakeSolver(B, options)),
                IterationsOf(MakeSolver(B, options + "-pc_slantamg_precision double")), 1);
  }
}

TEST(AmgTraps, AnExactPreconditionerUnderCgAndBicgstab) {
  const auto dense = [](PetscInt n, const std::vector<double> &values) {
    return RealMatrix({n, n, 1, [=](PetscInt i, Row &row) {
                         for (PetscInt j = 0; j < n; ++j) row.push_back({j, values[i * n + j]});
                       }});
  };
  for (const Matrix &A : {dense(2, {2, 0, 0, 2}), dense(2, {0, 1, -1, 0}), dense(3, {1, 0, 0, -1, 2, -1, 0, -1, 2})})
    EXPECT_EQ(IterationsOf(MakeSolver(A, kAmg + "-ksp_type slantbcgs")), 1);
  const Matrix A = RealMatrix(kDirichlet);
  const Vector zero = Ones(A);
  OK(VecSet(zero, 0));
  EXPECT_EQ(IterationsOf(MakeSolver(A, kAmgCg), zero), 0);
  EXPECT_LT(Solve(A, Rhs(A), kAmgCg + "-ksp_rtol 1e-15").residual, 1e-13);
}

} // namespace
} // namespace slant::test
