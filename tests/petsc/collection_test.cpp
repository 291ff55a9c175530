// Matrices from public collections, in the folder that SLANT_DATA names.
#include "automatic.hpp"
#include "files.hpp"

#include <algorithm>
#include <filesystem>

namespace slant::test {
namespace {

std::string CollectionFolder() {
  const char *const data = std::getenv("SLANT_DATA");
  return std::string(data ? data : "") + "/matrices/";
}

// Those that this PETSc's scalars can hold; none if the folder is missing.
std::vector<std::string> CollectionFiles() {
  std::vector<std::string> paths;
  std::error_code missing;
  for (const auto &file : std::filesystem::directory_iterator(CollectionFolder(), missing)) {
    const std::string name = file.path().filename();
    const bool is_complex = name == "mhd1280b.mtx.gz" || name == "young1c.mtx.gz";
    if (file.path().extension() == ".gz" && (PetscDefined(USE_COMPLEX) || !is_complex)) paths.push_back(file.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

Matrix Loaded(const std::string &path, MatType type) {
  const ScopedOptions options(std::string("-mat_type ") + type);
  Matrix A;
  OK(MatCreate(PETSC_COMM_WORLD, A.out()));
  OK(LoadMatrix(path.c_str(), A));
  return A;
}

class Collection : public testing::Test {
protected:
  void SetUp() override {
    if (CollectionFiles().empty()) GTEST_SKIP() << "no matrices in $SLANT_DATA/matrices";
  }
};

TEST_F(Collection, ProductsMatchInEveryFormat) {
  for (const std::string &path : CollectionFiles()) {
    SCOPED_TRACE(path);
    const Matrix stock = Loaded(path, MATAIJ);
    for (const MatType type : {MATDIAADAPTIVE, MATBDIA}) ExpectSameInEveryFormat(Converted(stock, type), stock);
  }
}

TEST_F(Collection, TheAutomaticSolverSolvesAll) {
  for (const std::string &path : CollectionFiles()) {
    SCOPED_TRACE(path);
    ExpectSolves(Automatic(Loaded(path, MATAIJ)));
  }
}

TEST_F(Collection, TgmresKeepsUpWithGmres) {
  int compared = 0;
  for (const std::string &path : CollectionFiles()) {
    const Matrix A = Loaded(path, MATDIAADAPTIVE);
    const Vector b = RandomVector(A, Side::Rows, 1, nullptr);
    const Vector diagonal = RandomVector(A, Side::Rows, 1, nullptr);
    PetscReal smallest_pivot;
    OK(MatGetDiagonal(A, diagonal));
    OK(VecAbs(diagonal));
    OK(VecMin(diagonal, nullptr, &smallest_pivot));
    for (const char *preconditioner : {"jacobi", "bjacobi"}) {
      if (smallest_pivot == 0 && std::string(preconditioner) == "bjacobi") continue; // ILU needs the diagonal
      const std::string options = std::string(" -ksp_pc_side right -ksp_max_it 600 -pc_type ") + preconditioner;
      const Outcome stock = Solve(A, b, "-ksp_type gmres -ksp_rtol 1e-8" + options);
      if (stock.reason < 0 || stock.iterations > 500) continue;
      SCOPED_TRACE(path + options);
      // Where gmres claims more than it reached, tgmres must reach that much, and it may take longer.
      const Outcome own = Solve(A, b, "-ksp_rtol 1e-8" + options);
      EXPECT_GT(own.reason, 0);
      EXPECT_LE(own.residual, std::max<PetscReal>(1e-8, stock.residual));
      EXPECT_LE(own.iterations, (stock.residual > 1e-8 ? 2 : 1.15) * double(stock.iterations) + 3);

      const std::string longer = "-ksp_rtol 1e-12" + options + " -ksp_max_it 2000";
      const Outcome tight = Solve(A, b, "-ksp_type gmres " + longer);
      for (const char *basis : {" -ksp_tgmres_basis double", " -ksp_tgmres_basis single"}) {
        if (tight.reason < 0 || tight.iterations > 1000) continue;
        const Outcome twelve_digits = Solve(A, b, longer + basis);
        EXPECT_GT(twelve_digits.reason, 0) << basis;
        EXPECT_LE(twelve_digits.residual, std::max<PetscReal>(1e-12, 2 * tight.residual)) << basis;
      }
      ++compared;
    }
  }
  EXPECT_GT(compared, 0);
}

bool HasZeroOnDiagonal(Mat A) {
  const Vector diagonal = Ones(A);
  OK(MatGetDiagonal(A, diagonal));
  const std::vector<PetscScalar> values = LocalValues(diagonal);
  return std::count(values.begin(), values.end(), PetscScalar(0)) > 0;
}

TEST_F(Collection, ParilutHalvesTheIterationsOfIlu0) {
  if (Ranks() > 1) GTEST_SKIP() << "what couples the ranks limits both alike";
  const std::string options = "-ksp_pc_side right -ksp_rtol 1e-8 -ksp_max_it 600 -pc_type ";
  double log_ratios = 0;
  int compared = 0;
  for (const std::string &path : CollectionFiles()) {
    SCOPED_TRACE(path);
    const Matrix stock = Loaded(path, MATAIJ), A = Converted(stock, FastMatrix());
    const Outcome own = Solve(A, Ones(A), options + "parilut");
    const bool is_at_floor = own.reason == KSP_CONVERGED_HAPPY_BREAKDOWN;
    const PetscReal reachable =
        is_at_floor ? 3 * Solve(stock, Ones(stock), "-ksp_type preonly -pc_type lu").residual : 1e-8;
    EXPECT_TRUE(own.reason < 0 || own.residual <= reachable)
        << own.reason << ", " << own.residual << " of " << reachable;
    if (HasZeroOnDiagonal(stock)) continue; // stock ILU refuses a missing entry there
    const Outcome ilu0 = Solve(stock, Ones(stock), options + "ilu");
    if (ilu0.reason < 0) continue;
    EXPECT_GT(own.reason, 0);
    EXPECT_LE(own.iterations, ilu0.iterations + 2);
    log_ratios += std::log(double(own.iterations) / double(ilu0.iterations));
    ++compared;
  }
  EXPECT_LT(std::exp(log_ratios / compared), 0.5);
}

// The values were computed independently, for the published method with the residual fused into the first sweep.
TEST_F(Collection, ParilutReproducesTheCheckValues) {
  if (Ranks() > 1) GTEST_SKIP() << "the values are for one rank";
  const Matrix A = Loaded(CollectionFolder() + "ani4.mtx.gz", FastMatrix());
  const std::string options = "-ksp_pc_side right -ksp_gmres_restart 200 -pc_type parilut -pc_parilut_scale false ";
  const std::string published = options + "-pc_parilut_exact_values false ";
  EXPECT_EQ(Solve(A, Ones(A), options + "-pc_parilut_steps 0").iterations, 88);
  EXPECT_EQ(Solve(A, Ones(A), published + "-pc_parilut_steps 0").iterations, 152);
  EXPECT_EQ(Solve(A, Ones(A), published + "-pc_parilut_fill 1").iterations, 43);
  EXPECT_EQ(Solve(A, Ones(A), published + "-pc_parilut_fill 2").iterations, 34);
}

TEST_F(Collection, ParilutNoticesDivergingSweeps) {
  if (Ranks() > 1) GTEST_SKIP() << "the sweeps diverge on the whole matrix";
  for (const char *name : {"olm1000", "s1rmq4m1"}) {
    const Matrix A = Loaded(CollectionFolder() + name + ".mtx.gz", FastMatrix());
    const Solver ksp = MakeSolver(A, "-ksp_pc_side right -ksp_rtol 1e-8 -ksp_max_it 200 -pc_type parilut");
    EXPECT_GT(Solve(ksp, Ones(A)).reason, 0) << name;
    EXPECT_NE(ViewOf(PcOf(ksp)).find("exact elimination in every step"), std::string::npos) << name;
  }
}

} // namespace
} // namespace slant::test
