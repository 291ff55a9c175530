// slantamg: the rules that choose a hierarchy, and what it promises as a preconditioner.
#include "multigrid.hpp"

namespace slant::test {
namespace {

TEST(Amg, SolvesTheModelProblemsInFewIterations) {
  struct Case {
    const char *spec, *solver, *coarsening;
    PetscInt iterations;
  };
  for (const Case &c : {Case{"laplace3d:25", "slantcg", "boxes on 25x25x25", 12},
                        {"convdiff3d:24", "tgmres", "visited twice", 13},
                        {"box3d:16", "tgmres", "boxes", 10},
                        {"block3d:12", "tgmres", "boxes", 14},
                        {"aniso2d:96", "slantcg", "twice smoothed aggregates", 20},
                        {"laplace3d:20:1:4096", "slantcg", ", smoothed aggregates", 13},
                        {"convdiff3d:20:1:4096", "tgmres", ", smoothed aggregates", 13},
                        {"block3d:10:4:512", "tgmres", ", smoothed aggregates", 13}}) {
    SCOPED_TRACE(c.spec);
    const Solver ksp = MakeSolver(RealMatrix(model::Parse(c.spec)), kAmg + "-ksp_type " + c.solver);
    EXPECT_LE(IterationsOf(ksp), c.iterations + (Ranks() > 1 ? 2 : 0));
    EXPECT_TRUE(Shows(ksp, c.coarsening)) << ViewOf(PcOf(ksp));
    EXPECT_TRUE(Shows(ksp, OnGpu() ? "on the GPU" : "on the host"));
    EXPECT_LT(Complexity(ksp), 1.6);
  }
}

TEST(Amg, IterationsHardlyGrowWithTheMesh) {
  for (const std::string boxes : {"-pc_slantamg_boxes 1", "-pc_slantamg_boxes 0"})
    EXPECT_LE(AmgIterations(Cells(200, 2, Unit), kAmgCg + boxes),
              AmgIterations(Cells(50, 2, Unit), kAmgCg + boxes) + 4);
}

TEST(Amg, TakesBoxesOnlyForAnIsotropicDominantStencil) {
  const auto has_boxes = [](const Problem &problem) { return Shows(MakePc(RealMatrix(problem), kAmg), "boxes"); };
  const auto layered = [](double weak) {
    return Cells(30, 2, [=](PetscInt, PetscInt, int axis) { return axis ? weak : 1; });
  };
  EXPECT_TRUE(has_boxes(layered(0.26)));
  EXPECT_FALSE(has_boxes(layered(0.24)));
  EXPECT_FALSE(has_boxes(Cells(30, 2, Unit, -1e-3)));
  EXPECT_FALSE(has_boxes(FivePoint(30, 4.1, -1, -1, true)));
  EXPECT_FALSE(has_boxes(With(Cells(30, 2, Unit, 0.01), [](PetscInt i, Row &row) {
    if (i == 100 || i == 700) row.push_back({800 - i, -0.01});
  })));
}

// With insulated walls, a cycle that over-corrects is soonest indefinite.
PetscInt IterationsIfInsulated(PetscInt m, int dimensions, const Conductance &inside) {
  const auto conductance = [=](PetscInt i, PetscInt j, int axis) { return j < 0 ? 0 : inside(i, j, axis); };
  return AmgIterations(Cells(m, dimensions, conductance, 1e-5));
}

TEST(Amg, StaysDefiniteWithThinBarriers) {
  constexpr PetscInt m = 128;
  const auto rooms = [](PetscInt side, double wall) {
    const auto room = [=](PetscInt i) { return std::pair(i % m / side, i / m / side); };
    return [=](PetscInt i, PetscInt j, int) { return j >= 0 && room(i) != room(j) ? wall : 1; };
  };
  const Solver ksp = MakeSolver(RealMatrix(Cells(m, 2, rooms(32, 0.01))), kAmgCg);
  EXPECT_LE(IterationsOf(ksp), 15);
  EXPECT_TRUE(Shows(ksp, "boxes"));
  EXPECT_LE(IterationsIfInsulated(m, 2, rooms(16, 0.1)), 15);
}

TEST(Amg, StaysDefiniteWithWallsAndDoors) {
  constexpr PetscInt m = 32;
  const Problem rooms = Cells(
      m, 3,
      [](PetscInt i, PetscInt j, int axis) {
        const PetscInt last = std::max(i, j), within_room[] = {last % 8, last / m % 8, last / m / m % 8};
        const bool is_door = within_room[(axis + 1) % 3] < 4 && within_room[(axis + 2) % 3] < 4;
        return j >= 0 && (within_room[axis] > 0 || is_door) ? 1 : 0;
      },
      1e-5);
  EXPECT_LE(AmgIterations(With(rooms,
                               [](PetscInt, Row &row) {
                                 row.erase(std::remove_if(row.begin(), row.end(),
                                                          [](const model::Entry &entry) { return entry.value == 0; }),
                                           row.end());
                               })),
            15);
}

TEST(Amg, StaysDefiniteWithOneSmoothingStep) {
  EXPECT_LE(AmgIterations(Cells(32, 3, Insulated, 1e-5), kAmgCg + "-pc_slantamg_smoothing_steps 1"), 35);
}

TEST(Amg, StaysDefiniteWithJumpsBetweenBoxes) {
  constexpr PetscInt m = 32;
  for (const double contrast : {7, 100}) {
    const auto checkerboard = [=](PetscInt i) {
      return (i % m / 8 + i / m % m / 8 + i / m / m / 8) % 2 ? contrast : 1;
    };
    EXPECT_LE(IterationsIfInsulated(m, 3, Harmonic(checkerboard)), 15) << contrast;
  }
}

TEST(Amg, StaysDefiniteUpToTheAnisotropyThatBoxesTake) {
  const Solver ksp =
      MakeSolver(RealMatrix(Cells(200, 2, [](PetscInt, PetscInt, int axis) { return axis ? 3.6 : 1; })), kAmgCg);
  EXPECT_LE(IterationsOf(ksp), 22);
  EXPECT_TRUE(Shows(ksp, "visited twice"));
  EXPECT_LE(IterationsIfInsulated(40, 3, [](PetscInt, PetscInt, int axis) { return axis == 2 ? 0.41 : 1; }), 18);
}

TEST(Amg, KeepsBoxesAndIterationsOnAnOddGrid) {
  const Solver ksp = MakeSolver(RealMatrix(Cells(257, 2, Insulated, 1e-5)), kAmgCg);
  EXPECT_LE(IterationsOf(ksp), IterationsIfInsulated(256, 2, Unit) + 1);
  EXPECT_FALSE(Shows(ksp, "aggregates"));
}

TEST(Amg, KeepsIslandsOfHighConductivityApart) {
  constexpr PetscInt m = 24;
  const auto conductivity = [](PetscInt i) {
    return Noise((i % m + 1) / 5 + 10 * ((i / m % m + 2) / 5), i / m / m / 5) < 0.25 ? 1e6 : 1;
  };
  EXPECT_LE(AmgIterations(Cells(m, 3, Harmonic(conductivity))), 16);
}

// A grid with slivers: four points whose stiffness resists only one of their motions.
Problem WithSlivers(PetscInt m) {
  return Summed(m * m, 1, [&](const AddEntry &add) {
    for (PetscInt i = 0; i < m * m; ++i) {
      Row row;
      Cells(m, 2, Unit).fill(i, row);
      for (const model::Entry &entry : row) add(i, entry.column, entry.value);
      if (i % m % 7 != 3 || i / m % 7 != 3 || i % m == m - 1 || i / m == m - 1) continue;
      const PetscInt corner[] = {i, i + 1, i + m + 1, i + m};
      for (int p = 0; p < 4; ++p)
        for (int q = 0; q < 4; ++q) add(corner[p], corner[q], (p + q) % 2 ? -500 : 500);
    }
  });
}

TEST(Amg, SmoothsTheCornersOfASliverTogether) {
  const Solver ksp = MakeSolver(RealMatrix(WithSlivers(49)), kAmgCg);
  EXPECT_LE(IterationsOf(ksp), 20);
  EXPECT_TRUE(Shows(ksp, "196 points in knots"));
}

// A vortex with little diffusion. With a share of one it is upwind, and with less some links repel.
Problem Vortex(PetscInt m, double upwind_share) {
  return Cells(m, 2, [=](PetscInt i, PetscInt j, int axis) {
    if (j < 0) return 0.02;
    const PetscInt row = i / m, other_row = j / m;
    const double x = PETSC_PI * double(i % m + j % m + 1) / double(2 * m),
                 y = PETSC_PI * double(row + other_row + 1) / double(2 * m);
    const double outflow = (axis == 0 ? std::sin(x) * std::cos(y) : -std::cos(x) * std::sin(y)) * (j > i ? 1 : -1);
    return 0.01 + (upwind_share * std::abs(outflow) - outflow) / 2;
  });
}

TEST(Amg, DoesNotTakeConvectionForAnisotropy) {
  const Solver ksp = MakeSolver(RealMatrix(Vortex(64, 0.75)), kAmgGmres);
  EXPECT_LE(IterationsOf(ksp), 65); // with two steps it does not converge
  EXPECT_FALSE(Shows(ksp, "twice smoothed"));
}

// Its columns sum to zero but for one sink, and its rows do not.
TEST(Amg, RestrictsAConservationLawByItsColumnSums) {
  constexpr PetscInt m = 48;
  const auto flux = [](PetscInt from, PetscInt to) {
    return std::pow(10, 2 * Noise(std::min(from, to), std::max(from, to))) * (Noise(from, 1) < Noise(to, 1) ? 1.3 : 1);
  };
  const Problem law = Summed(m * m, 1, [&](const AddEntry &add) {
    add(0, 0, 1);
    for (PetscInt i = 0; i < m * m; ++i)
      for (const PetscInt j : {i % m > 0 ? i - 1 : -1, i % m < m - 1 ? i + 1 : -1, i - m, i + m < m * m ? i + m : -1})
        if (j >= 0) add(i, i, flux(i, j)), add(j, i, -flux(i, j));
  });
  EXPECT_LE(AmgIterations(law, kAmgGmres), 30);
}

TEST(Amg, LeavesTheAggregatesOfAScaleFreeGraphUnsmoothed) {
  constexpr PetscInt n = 6000;
  const Problem graph = Summed(n, 1, [](const AddEntry &add) {
    std::vector<PetscInt> ends{0};
    add(0, 0, 1);
    for (PetscInt i = 1; i < n; ++i)
      for (std::size_t link = 0, known = ends.size(); link < 3; ++link) {
        const PetscInt j = ends[std::size_t(Noise(i, PetscInt(link)) * double(known))];
        add(i, i, 1), add(j, j, 1), add(i, j, -1), add(j, i, -1);
        ends.insert(ends.end(), {i, j});
      }
  });
  const Solver ksp = MakeSolver(RealMatrix(graph), kAmgCg);
  EXPECT_LE(IterationsOf(ksp), 12); // 17 if its hubs are left to the smoother
  EXPECT_TRUE(Shows(ksp, "unsmoothed"));
  EXPECT_LT(Complexity(ksp), 2);
}

TEST(Amg, CoarsensCoupledFieldsAlongTheirStrongLinks) {
  const Problem lines = Cells(14, 3, [](PetscInt, PetscInt, int axis) { return axis == 2 ? 1 : 1e-3; });
  const Problem coupled{2 * lines.rows, 2 * lines.rows, 2, [=](PetscInt i, Row &row) {
                          Row scalar;
                          lines.fill(i / 2, scalar);
                          for (const model::Entry &entry : scalar)
                            for (const PetscInt field : {0, 1})
                              row.push_back({2 * entry.column + field, entry.value * (field == i % 2 ? 2 : 1)});
                        }};
  const Solver ksp = MakeSolver(RealMatrix(coupled), kAmgCg);
  EXPECT_LE(IterationsOf(ksp), 13);
  EXPECT_LT(Complexity(ksp), 2);
}

TEST(Amg, ConfinesTheModesOfThinBricks) {
  const ElasticBody body{10, 0.1, 10};
  const Matrix A = RealMatrix(body.problem());
  OK(MatSetNearNullSpace(A, body.rigid_motions(A)));
  const Solver ksp = MakeSolver(A, kAmgCg);
  EXPECT_LE(IterationsOf(ksp), 35);
  EXPECT_LT(Complexity(ksp), 3);
}

const Problem kReservoir = Cells(40, 2, [](PetscInt i, PetscInt j, int axis) {
  const auto permeability = [](PetscInt cell) { return std::pow(10, 3 * Noise(cell % 40 / 3, cell / 80)); };
  return j >= 0 ? Harmonic(permeability)(i, j, axis) : i == 0 ? 100 : 0;
});

double DiagonalOf(const Problem &problem, PetscInt i) {
  Row row;
  problem.fill(i, row);
  return row[0].value;
}

TEST(Amg, UndoesTheScalingOfRows) {
  const PetscInt unscaled = AmgIterations(kReservoir, kAmgGmres);
  const std::function<double(PetscInt)> scales[] = {[](PetscInt i) { return 1 / DiagonalOf(kReservoir, i); },
                                                    [](PetscInt i) { return std::pow(10, 2 * Noise(i, 5)); }};
  for (const auto &scale : scales) {
    const Problem scaled = Changed(kReservoir, [&](PetscInt i, PetscInt, double value) { return scale(i) * value; });
    const Solver ksp = MakeSolver(RealMatrix(scaled), kAmgGmres);
    EXPECT_LE(IterationsOf(ksp), unscaled + 5);
    EXPECT_TRUE(Shows(ksp, "rescaled"));
  }
}

TEST(Amg, TakesASingleModeAsAScale) {
  const auto root = [](PetscInt i) { return std::sqrt(DiagonalOf(kReservoir, i)); };
  const Matrix A =
      RealMatrix(Changed(kReservoir, [&](PetscInt i, PetscInt j, double value) { return value / root(i) / root(j); }));
  const Vector mode = Ones(A);
  const Vec vectors[] = {mode};
  Owned<MatNullSpace, MatNullSpaceDestroy> space;
  const Solver ksp = MakeSolver(A, kAmgCg);
  const PetscInt without = Solve(ksp, Rhs(A)).iterations;
  for (PetscInt i = 0; i < kReservoir.rows; ++i) OK(VecSetValue(mode, i, root(i), INSERT_VALUES));
  OK(VecAssemblyBegin(mode));
  OK(VecAssemblyEnd(mode));
  OK(VecNormalize(mode, nullptr));
  OK(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 1, vectors, space.out()));
  OK(MatSetNearNullSpace(A, space));
  OK(MatScale(A, 2)); // the next setup must notice the mode
  EXPECT_LE(IterationsOf(ksp), std::min(without / 2, AmgIterations(kReservoir) + 3));
}

TEST(Amg, TransposesEveryKindOfLevel) {
  const auto skewed = [](PetscInt i, PetscInt j, double value) { return value * (j > i ? 1 - 0.02 * Noise(i, j) : 1); };
  const auto rows_scaled = [](PetscInt i, PetscInt, double value) { return value * (1 + 9 * Noise(i, 0)); };
  for (const Problem &problem :
       {model::Parse("convdiff3d:15"), model::Parse("block3d:8:3"), model::Parse("block3d:8:3:512"), Vortex(40, 1),
        Changed(WithSlivers(28), skewed), Changed(kReservoir, rows_scaled), model::Parse("convdiff3d:4")}) {
    const Matrix A = Assembled(problem, FastMatrix());
    const Preconditioner pc = MakePc(A, kAmg + "-pc_slantamg_precision double");
    const Vector before = Applied(pc, Rhs(A));
    ExpectTransposeMatches(A, pc);
    EXPECT_EQ(Distance(Applied(pc, Rhs(A)), before), 0);
  }
  const Matrix A = Assembled(Vortex(40, 1), FastMatrix());
  ExpectTransposeMatches(A, MakePc(A, kAmg + "-pc_slantamg_precision double -pc_slantamg_smoother lusgs"));
  const Outcome outcome = Solve(MakeSolver(A, kAmgGmres), Rhs(A), nullptr, true);
  EXPECT_LT(outcome.residual, 2e-8);
  EXPECT_LE(outcome.iterations, 30);
}

TEST(Amg, DeviceMatchesTheHost) {
  if (!OnGpu()) GTEST_SKIP();
  const ElasticBody body{9};
  for (const Problem &problem :
       {model::Parse("convdiff3d:21"), model::Parse("block3d:9"), model::Parse("block3d:9:4:512"),
        model::Parse("aniso2d:90"), Vortex(40, 1), WithSlivers(28), body.problem()}) {
    const Matrix on_host = Assembled(problem, MATAIJ), on_device = Assembled(problem, FastMatrix());
    for (const Mat A : {Mat(on_host), Mat(on_device)})
      if (problem.block == 3) OK(MatSetNearNullSpace(A, body.rigid_motions(A)));
    const std::string options = kAmg + "-pc_slantamg_precision double";
    EXPECT_LT(Distance(Applied(on_device, options), Applied(on_host, options)), 1e-9) << problem.rows << " rows";
  }
}

TEST(Amg, OptionsTakeEffect) {
  const Problem problem = model::Parse("laplace3d:24:1:4096");
  const PetscInt usual = AmgIterations(problem);
  EXPECT_GT(AmgIterations(problem, kAmgCg + "-pc_slantamg_smoothing_steps 1"), usual);
  EXPECT_LT(AmgIterations(problem, kAmgCg + "-pc_slantamg_smoothing_steps 5"), usual);
  EXPECT_LT(AmgIterations(problem, kAmgCg + "-pc_slantamg_cycle w -pc_slantamg_coarse_size 10"),
            AmgIterations(problem, kAmgCg + "-pc_slantamg_coarse_size 10") + (Ranks() > 1));
  EXPECT_LT(AmgIterations(problem, kAmgCg + "-pc_slantamg_smoother lusgs"), usual);
  EXPECT_EQ(AmgIterations(Cells(20, 2, Unit), kAmgCg + "-pc_slantamg_coarse_size 400"), 1);
  EXPECT_FALSE(Shows(MakePc(RealMatrix(Cells(40, 2, Unit)), kAmg + "-pc_slantamg_cycle v"), "visited twice"));
  const Problem layered = Cells(40, 2, [](PetscInt, PetscInt, int axis) { return axis ? 0.01 : 1; });
  EXPECT_GT(AmgIterations(layered, kAmgCg + "-pc_slantamg_strength 0"), 2 * AmgIterations(layered));
}

TEST(Amg, RefusesBadInputByName) {
  const ElasticBody body{5};
  const Matrix A = RealMatrix(body.problem());
  const Preconditioner pc = MakePc(A, kAmg);
  const auto expect_error = [](const std::string &text, const std::function<PetscErrorCode()> &call) {
    EXPECT_NE(ErrorOf(call).find(text), std::string::npos) << text;
  };
  IS order;
  expect_error("strength must lie between 0 and 1, but is 2", [&] { return PCSlantAMGSetStrength(pc, 2); });
  expect_error("between 1 and 8, but is 9", [&] { return PCSlantAMGSetSmoothingSteps(pc, 9); });
  expect_error("between 1 and 2000, but is 0", [&] { return PCSlantAMGSetCoarseSize(pc, 0); });
  expect_error("does not order the rows", [&] { return PCSlantGetRowOrder(pc, &order); });
  if (Ranks() > 1) return;
  OK(PCSetCoordinates(pc, 3, 100, body.coordinates().data()));
  expect_error("gave 100 points, but this rank has 125", [&] { return PCSetUp(pc); });
}

TEST(Amg, NeedsAFewTimesTheMemoryOfTheMatrix) {
  if (Ranks() > 1) GTEST_SKIP() << "the bounds are for one rank";
  const std::string cube = OnGpu() ? "convdiff3d:70" : "convdiff3d:30";
  const std::pair<std::string, double> cases[] = {{cube, 3},
                                                  {cube + ":1:4096", 3.6}, // short rows, beside which P is large
                                                  {OnGpu() ? "aniso2d:500" : "aniso2d:200", 3},
                                                  {OnGpu() ? "block3d:28:4:512" : "block3d:14:4:512", 3}};
  for (const auto &[spec, kept] : cases) {
    const Matrix A = RealMatrix(model::Parse(spec));
    MatInfo info;
    PetscInt rows;
    OK(MatGetInfo(A, MAT_LOCAL, &info));
    OK(MatGetLocalSize(A, &rows, nullptr));
    const double csr = info.nz_used * (sizeof(PetscScalar) + sizeof(PetscInt)) + double(rows * sizeof(PetscInt));
    const PetscInt64 before = Memory().gpu_bytes;
    const Preconditioner pc = MakePc(A, kAmg);
    EXPECT_LT(double(Memory().gpu_peak_bytes - before) / csr, kept + 2) << spec;
    EXPECT_LT(1e6 * NumberIn(pc, "memory: ") / csr, kept) << spec;
  }
}

TEST(Amg, AllocatesNothingWhileItIsApplied) {
  const Matrix A = RealMatrix(model::Parse("aniso2d:60"));
  const Preconditioner pc = MakePc(A, kAmg);
  const Vector r = Rhs(A), z = Applied(pc, r);
  const PetscInt64 before = Memory().allocations;
  OK(PCApply(pc, r, z));
  EXPECT_EQ(Memory().allocations, before);
}

#ifdef PETSC_USE_COMPLEX
// A conductor of high permeability in the middle of a square.
TEST(Amg, SolvesEddyCurrents) {
  for (const PetscInt m : {64, 128}) {
    const auto is_inside = [=](PetscInt i) {
      return std::max(std::abs(2 * (i % m) + 1 - m), std::abs(2 * (i / m) + 1 - m)) * 5 < 2 * m;
    };
    const Matrix A =
        RealMatrix(Cells(m, 2, Harmonic([=](PetscInt i) { return double(m * m) * (is_inside(i) ? 1e-3 : 1); })));
    for (PetscInt i = 0; i < m * m; ++i)
      if (is_inside(i) && Owns(A, i)) OK(MatSetValue(A, i, i, PetscCMPLX(0, 10), ADD_VALUES));
    Assemble(A);
    EXPECT_LE(IterationsOf(MakeSolver(A, kAmgGmres)), 25);
  }
}

TEST(Amg, IsHermitianForAHermitianMatrix) {
  for (const std::string boxes : {"-pc_slantamg_boxes 1", "-pc_slantamg_boxes 0"}) {
    const Matrix A = RealMatrix(Cells(40, 2, Unit));
    for (PetscInt i = 0; i + 40 < 1600; ++i) {
      const PetscScalar link = -PetscExpScalar(PetscCMPLX(0, 0.002 * double(i % 40)));
      OK(MatSetValue(A, i, i + 40, link, INSERT_VALUES));
      OK(MatSetValue(A, i + 40, i, PetscConj(link), INSERT_VALUES));
    }
    Assemble(A);
    const Solver ksp = MakeSolver(A, kAmgCg + boxes + " -pc_slantamg_precision double");
    PetscScalar energy;
    EXPECT_LE(IterationsOf(ksp), 16);
    OK(VecDot(Applied(PcOf(ksp), Rhs(A)), Rhs(A), &energy));
    EXPECT_LT(std::abs(PetscImaginaryPart(energy)), 1e-10 * PetscRealPart(energy));
  }
}
#endif

} // namespace
} // namespace slant::test
