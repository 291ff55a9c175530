#include "solver.hpp"
#include "table.hpp"

#include <limits>

#ifdef __GLIBC__
#include <malloc.h>
#endif
#ifdef PETSC_HAVE_CUDA
#include <petscdevice_cuda.h>
#endif

namespace slant::bench {
namespace {

// The bytes in use on the GPU, or resident on the host.
PetscErrorCode GetMemory([[maybe_unused]] const Run &run, double *bytes) {
  PetscFunctionBeginUser;
#ifdef __GLIBC__
  if (!run.on_gpu) malloc_trim(0); // or a case that reuses freed pages seems to take none
#endif
  PetscCall(PetscMemoryGetCurrentUsage(bytes));
#ifdef PETSC_HAVE_CUDA
  if (run.on_gpu) {
    std::size_t free, total;
    std::uint64_t reserved, used;
    int device;
    cudaMemPool_t pool;
    SlantMemoryInfo own;
    PetscCallCUDA(cudaDeviceSynchronize());
    PetscCallCUDA(cudaMemGetInfo(&free, &total));
    PetscCallCUDA(cudaGetDevice(&device));
    PetscCallCUDA(cudaDeviceGetMemPool(&pool, device));
    PetscCallCUDA(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved));
    PetscCallCUDA(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
    PetscCall(SlantGetMemoryInfo(&own));
    *bytes = double(total - free - (reserved - used)) - double(own.gpu_reserved_bytes - own.gpu_bytes);
  }
#endif
  PetscFunctionReturn(kSuccess);
}

struct TimedSolve {
  double setup, solve, bytes;
  PetscInt iterations;
  PetscReal residual;
  KSPConvergedReason reason;
  std::string error; // stock ILU refuses a missing diagonal entry, and GAMG can run out of GPU memory

  double total() const { return setup + solve; }
  double iteration() const { return solve / double(std::max<PetscInt>(iterations, 1)); }
  bool has_failed() const { return !error.empty(); }
  std::string remark() const { return has_failed() ? ", failed: " + error : reason <= 0 ? ", not converged" : ""; }
};

// The clock starts once CSR is where it is used. With one of Slant's types, the setup includes a first product, and so
// the packing.
PetscErrorCode TimeSolve(const Run &run, const std::string &name, Mat original, bool is_warm_up, TimedSolve *outcome) {
  Mat A;
  Vec x, b;
  KSP ksp;
  MatType storage;
  PetscReal norm;
  double before;
  const auto set_up = [&] {
    if (storage) PetscCall(MatMult(A, b, x));
    return Attempt([&] { return KSPSetUp(ksp); }, &outcome->error);
  };
  const auto solve = [&] { return Attempt([&] { return SolveOrAbandon(ksp, b, x); }, &outcome->error); };

  PetscFunctionBeginUser;
  PetscCall(GetMemory(run, &before));
  PetscCall(ConvertForCase(run, name, original, &A));
  PetscCall(MatScale(A, -1));
  PetscCall(MatScale(A, -1));
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(AttachNullSpaces(original, A));
  PetscCall(SetRightHandSide(original, b));
  PetscCall(VecNorm(b, NORM_2, &norm));
  PetscCall(MatSlantGetStorageType(A, &storage));
  if (!storage) PetscCall(MatMult(A, b, x));
  PetscCall(CreateSolver(name, A, &ksp));
  if (is_warm_up) PetscCall(KSPSetTolerances(ksp, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT, run.on_gpu ? 35 : 1));
  PetscCall(Time(1, x, set_up, &outcome->setup));
  if (!outcome->has_failed()) PetscCall(Time(1, x, solve, &outcome->solve));
  PetscCall(GetMemory(run, &outcome->bytes));
  outcome->bytes -= before;

  PetscCall(KSPGetIterationNumber(ksp, &outcome->iterations));
  PetscCall(KSPGetConvergedReason(ksp, &outcome->reason));
  if (outcome->has_failed()) {
    outcome->solve = outcome->residual = std::numeric_limits<PetscReal>::quiet_NaN(); // and so is every ratio
  } else {
    PetscCall(VecScale(x, -1));
    PetscCall(MatMultAdd(A, x, b, b));
    PetscCall(VecNorm(b, NORM_2, &outcome->residual));
    outcome->residual /= norm;
  }
  PetscCall(KSPDestroy(&ksp));
  for (Vec *v : {&x, &b}) PetscCall(VecDestroy(v));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode TimeSolves(const Run &run, const char *problem, Mat original, bool is_cold) {
  TimedSolve first{};

  PetscFunctionBeginUser;
  for (const std::string &name : run.cases) {
    TimedSolve own{};
    if (!is_cold) PetscCall(TimeSolve(run, name, original, true, &own));
    if (!own.has_failed()) PetscCall(TimeSolve(run, name, original, false, &own));
    if (name == run.cases.front()) first = own;
    PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                          "| %s | %s | %.1f | %.1f | %.2f | %" PetscInt_FMT " | %.1f | %.2f | %.0f | %.1e%s |\n",
                          problem, name.c_str(), 1e3 * own.setup, 1e3 * own.solve, first.total() / own.total(),
                          own.iterations, 1e6 * own.iteration(), first.iteration() / own.iteration(), own.bytes / 1e6,
                          double(own.residual), own.remark().c_str()));
  }
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode PrintSolves(const Run &run) {
  PetscBool is_cold = PETSC_FALSE;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsGetBool(nullptr, nullptr, "-cold", &is_cold, nullptr));
  PetscCall(PrintTable(run, "",
                       {"setup, ms", "solve, ms", "times faster", "iterations", "iteration, us", "times faster",
                        "memory, MB", "residual"},
                       [&](const char *problem, Mat A) { return TimeSolves(run, problem, A, is_cold); }));
  PetscFunctionReturn(kSuccess);
}

} // namespace slant::bench
