// slant-bench: times several sets of options on the same matrices, in one run.
#include "problems.hpp"

#include <petsc/private/petscimpl.h>
#include <slant.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace {

constexpr char kHelp[] =
    "Times products, preconditioners or solves for each case, and compares them with the first case.\n"
    "  -problems SPEC,...  model problems, NAME:POINTS[:BLOCK[:GROUP]], or paths of PETSc binary matrices\n"
    "  -cases a,b,...      options prefixes: -a_mat_type, -a_ksp_type, ... Without a type, the matrix is stock CSR\n"
    "  -solve              solve A x = 1 to a true residual of 1e-8 instead of timing products\n"
    "  -apply              time the preconditioner's setups and its application, in stock products\n";

constexpr auto kSuccess = PetscErrorCode(0);

// Seconds for `calls` calls. Taking the norm of y waits for the device.
template <class Call>
PetscErrorCode Time(int calls, Vec y, const Call &call, double *seconds) {
  PetscReal norm;

  PetscFunctionBeginUser;
  PetscCall(VecScale(y, 2));
  PetscCall(VecNorm(y, NORM_1, &norm));
  const double start = MPI_Wtime();
  for (int k = 0; k < calls; ++k) PetscCall(call());
  PetscCall(PetscObjectStateIncrease(reinterpret_cast<PetscObject>(y))); // or PETSc reuses the norm
  PetscCall(VecNorm(y, NORM_2, &norm));
  *seconds = MPI_Wtime() - start;
  PetscCallMPI(MPI_Bcast(seconds, 1, MPI_DOUBLE, 0, PETSC_COMM_WORLD));
  PetscFunctionReturn(kSuccess);
}

// Times one call: the median of nine batches of about 30 ms, after two that warm up and size them.
class Median {
public:
  static constexpr int kBatches = 11, kWarmUp = 2;

  template <class Call>
  PetscErrorCode AddBatch(Vec y, const Call &call) {
    double seconds;

    PetscFunctionBeginUser;
    PetscCall(Time(calls_, y, call, &seconds));
    batches_.push_back(seconds / calls_);
    if (batches_.size() <= kWarmUp) calls_ = int(std::clamp(0.03 / batches_.back(), 1.0, 2000.0));
    PetscFunctionReturn(kSuccess);
  }

  double seconds() {
    std::sort(batches_.begin() + kWarmUp, batches_.end());
    return batches_[(kWarmUp + kBatches) / 2];
  }

private:
  int calls_ = 2;
  std::vector<double> batches_;
};

// Bytes read and written in a second by a copy between two vectors much larger than any cache.
PetscErrorCode MeasureCopy(VecType type, double *bandwidth) {
  constexpr PetscInt kLength = 1 << 26;
  Vec from, to;
  Median copy;

  PetscFunctionBeginUser;
  PetscCall(VecCreate(PETSC_COMM_WORLD, &from));
  PetscCall(VecSetSizes(from, PETSC_DECIDE, kLength));
  PetscCall(VecSetType(from, type));
  PetscCall(VecDuplicate(from, &to));
  PetscCall(VecSet(from, 1.0 / 3));
  for (int k = 0; k < Median::kBatches; ++k) PetscCall(copy.AddBatch(to, [&] { return VecCopy(from, to); }));
  *bandwidth = 2.0 * kLength * sizeof(PetscScalar) / copy.seconds();
  PetscCall(VecDestroy(&from));
  PetscCall(VecDestroy(&to));
  PetscFunctionReturn(kSuccess);
}

struct Run {
  MatType stock_type;
  double copy_bandwidth;
  std::string problem;
  double first_case_seconds, first_case_iteration; // of solves; zero until the problem's first is timed
};

// Seconds to bring a Slant matrix's packed copy up to date, less the cost of timing nothing.
PetscErrorCode TimePacking(Mat A, Vec small, double *seconds) {
  SlantMatFormat format;
  double idle;

  PetscFunctionBeginUser;
  PetscCall(Time(
      0, small, [] { return kSuccess; }, &idle));
  PetscCall(Time(
      1, small, [&] { return MatSlantGetFormat(A, &format); }, seconds));
  *seconds -= idle;
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ConvertForCase(const Run &run, const std::string &name, Mat original, Mat *A) {
  const std::string prefix = name + "_";
  std::array<char, 64> type{};

  PetscFunctionBeginUser;
  PetscCall(PetscStrncpy(type.data(), run.stock_type, type.size()));
  PetscCall(PetscOptionsGetString(nullptr, prefix.c_str(), "-mat_type", type.data(), type.size(), nullptr));
  PetscCall(MatSetOptionsPrefix(original, prefix.c_str()));
  PetscCall(MatConvert(original, type.data(), MAT_INITIAL_MATRIX, A));
  PetscFunctionReturn(kSuccess);
}

struct ProductCase {
  Mat A;
  Vec x, y;
  MatType storage;
  double first_pack, repack;
  Median product;
};

PetscErrorCode Prepare(ProductCase &each) {
  std::array<double, 6> packs{};

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(each.A, &each.x, &each.y));
  PetscCall(VecSetRandom(each.x, nullptr));
  PetscCall(MatSlantGetStorageType(each.A, &each.storage));
  if (!each.storage) PetscFunctionReturn(kSuccess);
  for (double &pack : packs) {
    PetscCall(MatScale(each.A, -1)); // changes the values, and brings them to the device
    PetscCall(TimePacking(each.A, each.y, &pack));
  }
  std::sort(packs.begin() + 1, packs.end());
  each.first_pack = packs[0];
  each.repack = packs[3];
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode PrintProduct(const Run &run, const std::string &name, ProductCase &each, double baseline) {
  MatInfo info;
  PetscInt rows, cols;
  SlantMatFormat format;

  PetscFunctionBeginUser;
  PetscCall(MatGetInfo(each.A, MAT_GLOBAL_SUM, &info));
  PetscCall(MatGetSize(each.A, &rows, &cols));
  const double bytes = (info.nz_used + double(rows) + double(cols)) * sizeof(PetscScalar),
               seconds = each.product.seconds();
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "| %s | %s | %.1f | %.2f | %.0f%% |", run.problem.c_str(), name.c_str(),
                        1e6 * seconds, baseline / seconds, 100 * bytes / seconds / run.copy_bandwidth));
  if (!each.storage) PetscFunctionReturn(PetscPrintf(PETSC_COMM_WORLD, " | | |\n"));
  PetscCall(MatSlantGetFormat(each.A, &format));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, " %s | %.1f | %.1f |\n", SlantMatFormats[format], each.first_pack / baseline,
                        each.repack / baseline));
  PetscFunctionReturn(kSuccess);
}

// The cases take turns, so that a shared machine's changing load falls on all alike.
PetscErrorCode TimeProducts(const Run &run, const std::vector<std::string> &names, Mat original) {
  std::vector<ProductCase> cases(names.size());

  PetscFunctionBeginUser;
  for (std::size_t k = 0; k < cases.size(); ++k) {
    PetscCall(ConvertForCase(run, names[k], original, &cases[k].A));
    PetscCall(Prepare(cases[k]));
  }
  for (int batch = 0; batch < Median::kBatches; ++batch)
    for (ProductCase &each : cases)
      PetscCall(each.product.AddBatch(each.y, [&] { return MatMult(each.A, each.x, each.y); }));
  for (std::size_t k = 0; k < cases.size(); ++k) {
    PetscCall(PrintProduct(run, names[k], cases[k], cases[0].product.seconds()));
    PetscCall(VecDestroy(&cases[k].x));
    PetscCall(VecDestroy(&cases[k].y));
    PetscCall(MatDestroy(&cases[k].A));
  }
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CreateSolver(const std::string &name, Mat A, KSP *ksp) {
  PetscFunctionBeginUser;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp));
  PetscCall(KSPSetOptionsPrefix(*ksp, (name + "_").c_str()));
  PetscCall(KSPSetOperators(*ksp, A, A));
  PetscCall(KSPSetNormType(*ksp, KSP_NORM_UNPRECONDITIONED));
  PetscCall(KSPSetTolerances(*ksp, 1e-8, PETSC_DEFAULT, PETSC_DEFAULT, 20000));
  PetscCall(KSPSetFromOptions(*ksp));
  PetscFunctionReturn(kSuccess);
}

// A short solve loads the kernels; then a new solver is timed.
PetscErrorCode TimeSolve(Run &run, const std::string &name, Mat A) {
  Vec x, b, r;
  KSP ksp;
  PetscInt iterations;
  PetscReal residual, norm;
  KSPConvergedReason reason;
  double setup, solve;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(VecDuplicate(b, &r));
  PetscCall(VecSet(b, 1));
  PetscCall(CreateSolver(name, A, &ksp));
  PetscCall(KSPSetTolerances(ksp, 1e-8, PETSC_DEFAULT, PETSC_DEFAULT, 35));
  PetscCall(KSPSolve(ksp, b, x));
  PetscCall(KSPDestroy(&ksp));

  PetscCall(CreateSolver(name, A, &ksp));
  PetscCall(Time(
      1, x, [&] { return KSPSetUp(ksp); }, &setup));
  PetscCall(Time(
      1, x, [&] { return KSPSolve(ksp, b, x); }, &solve));
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(KSPGetConvergedReason(ksp, &reason));
  PetscCall(MatResidual(A, b, x, r));
  PetscCall(VecNorm(r, NORM_2, &residual));
  PetscCall(VecNorm(b, NORM_2, &norm));
  const double iteration = solve / double(std::max<PetscInt>(iterations, 1));
  if (run.first_case_seconds == 0) run.first_case_seconds = setup + solve, run.first_case_iteration = iteration;
  PetscCall(
      PetscPrintf(PETSC_COMM_WORLD, "| %s | %s | %.1f | %.1f | %.2f | %" PetscInt_FMT " | %.1f | %.2f | %.1e%s |\n",
                  run.problem.c_str(), name.c_str(), 1e3 * setup, 1e3 * solve, run.first_case_seconds / (setup + solve),
                  iterations, 1e6 * iteration, run.first_case_iteration / iteration, double(residual / norm),
                  reason < 0 ? ", not converged" : ""));
  PetscCall(KSPDestroy(&ksp));
  for (Vec *v : {&x, &b, &r}) PetscCall(VecDestroy(v));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode TimeSolves(Run &run, const std::vector<std::string> &names, Mat original) {
  PetscFunctionBeginUser;
  run.first_case_seconds = 0;
  for (const std::string &name : names) {
    Mat A;
    PetscCall(ConvertForCase(run, name, original, &A));
    PetscCall(TimeSolve(run, name, A));
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(kSuccess);
}

// The first of three solvers loads the kernels, and the faster of the others counts.
PetscErrorCode TimePreconditioner(const Run &run, const std::string &name, Mat A, double product) {
  Vec r, z;
  KSP ksp = nullptr;
  PC pc;
  std::array<double, 3> first{}, later{};
  Median application;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, &z, &r));
  PetscCall(VecSetRandom(r, nullptr));
  for (std::size_t k = 0; k < first.size(); ++k) {
    PetscCall(KSPDestroy(&ksp));
    PetscCall(CreateSolver(name, A, &ksp));
    PetscCall(KSPGetPC(ksp, &pc));
    for (double *seconds : {&first[k], &later[k]}) {
      PetscCall(MatScale(A, 2)); // changes the values, and brings them to the device
      PetscCall(Time(
          1, z, [&] { return PCSetUp(pc); }, seconds));
    }
  }
  for (int k = 0; k < Median::kBatches; ++k) PetscCall(application.AddBatch(z, [&] { return PCApply(pc, r, z); }));
  const double again = std::min(later[1], later[2]), seconds = application.seconds();
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "| %s | %s | %.1f | %.2f | %.1f | %.0f | %.2f |\n", run.problem.c_str(),
                        name.c_str(), 1e3 * std::min(first[1], first[2]), 1e3 * again, again / product, 1e6 * seconds,
                        seconds / product));
  PetscCall(KSPDestroy(&ksp));
  for (Vec *v : {&r, &z}) PetscCall(VecDestroy(v));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode TimePreconditioners(const Run &run, const std::vector<std::string> &names, Mat original) {
  ProductCase stock{};

  PetscFunctionBeginUser;
  PetscCall(MatConvert(original, run.stock_type, MAT_INITIAL_MATRIX, &stock.A));
  PetscCall(Prepare(stock));
  for (int k = 0; k < Median::kBatches; ++k)
    PetscCall(stock.product.AddBatch(stock.y, [&] { return MatMult(stock.A, stock.x, stock.y); }));
  for (const std::string &name : names) PetscCall(TimePreconditioner(run, name, stock.A, stock.product.seconds()));
  for (Vec *v : {&stock.x, &stock.y}) PetscCall(VecDestroy(v));
  PetscCall(MatDestroy(&stock.A));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode LoadProblem(const std::string &spec, Mat *A) {
  PetscViewer viewer;

  PetscFunctionBeginUser;
  if (spec.find(':') != std::string::npos) {
    try {
      PetscCall(slant::model::Assemble(PETSC_COMM_WORLD, slant::model::Parse(spec), MATAIJ, A));
    } catch (const std::exception &error) {
      SETERRQ(PETSC_COMM_WORLD, PETSC_ERR_ARG_WRONG, "%s", error.what());
    }
    PetscFunctionReturn(kSuccess);
  }
  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_WORLD, spec.c_str(), FILE_MODE_READ, &viewer));
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetType(*A, MATAIJ));
  PetscCall(MatLoad(*A, viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode GetList(const char *option, std::vector<std::string> *list) {
  std::array<char *, 64> items{};
  auto count = PetscInt(items.size());

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsGetStringArray(nullptr, nullptr, option, items.data(), &count, nullptr));
  PetscCheck(count > 0, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "%s is missing; see -help", option);
  list->assign(items.begin(), items.begin() + count);
  for (char *item : items) PetscCall(PetscFree(item));
  PetscFunctionReturn(kSuccess);
}

// Slant's matrices hand out CUDA vectors exactly when there is a GPU to use.
PetscErrorCode UsesGpu(PetscBool *on_gpu) {
  Mat A;
  VecType type;

  PetscFunctionBeginUser;
  PetscCall(slant::model::Assemble(PETSC_COMM_SELF, slant::model::Parse("laplace3d:2"), MATDIAADAPTIVE, &A));
  PetscCall(MatGetVecType(A, &type));
  PetscCall(PetscStrcmp(type, VECCUDA, on_gpu));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Benchmark() {
  std::vector<std::string> problems, cases;
  PetscBool solve = PETSC_FALSE, apply = PETSC_FALSE, on_gpu;

  PetscFunctionBeginUser;
  PetscCall(GetList("-problems", &problems));
  PetscCall(GetList("-cases", &cases));
  PetscCall(PetscOptionsGetBool(nullptr, nullptr, "-solve", &solve, nullptr));
  PetscCall(PetscOptionsGetBool(nullptr, nullptr, "-apply", &apply, nullptr));
  PetscCall(UsesGpu(&on_gpu));
  Run run{on_gpu ? MATAIJCUSPARSE : MATAIJ, 0, {}, 0, 0};
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "On the %s", on_gpu ? "GPU" : "host"));
  if (solve) {
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, ":\n\n| problem | case | setup, ms | solve, ms | times faster | iterations "
                                            "| iteration, us | times faster | residual |\n"
                                            "|---|---|--:|--:|--:|--:|--:|--:|--:|\n"));
  } else if (apply) {
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, ":\n\n| problem | case | first setup, ms | later setup, ms | in products "
                                            "| application, us | in products |\n|---|---|--:|--:|--:|--:|--:|\n"));
  } else {
    PetscCall(MeasureCopy(on_gpu ? VECCUDA : VECSTANDARD, &run.copy_bandwidth));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                          ", which copies %.1f GB/s:\n\n| problem | case | product, us | times faster | of copy speed "
                          "| format | first pack | repack |\n"
                          "|---|---|--:|--:|--:|---|--:|--:|\n",
                          run.copy_bandwidth / 1e9));
  }
  for (const std::string &problem : problems) {
    Mat A;
    PetscCall(LoadProblem(problem, &A));
    run.problem = problem.substr(problem.rfind('/') + 1);
    if (apply) PetscCall(TimePreconditioners(run, cases, A));
    if (solve) PetscCall(TimeSolves(run, cases, A));
    if (!apply && !solve) PetscCall(TimeProducts(run, cases, A));
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(kSuccess);
}

} // namespace

int main(int argc, char **argv) {
  PetscCall(PetscInitialize(&argc, &argv, nullptr, kHelp));
  PetscCall(SlantRegisterAll());
  PetscCall(Benchmark());
  PetscCall(PetscFinalize());
  return 0;
}
