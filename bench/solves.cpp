#include "solver.hpp"
#include "table.hpp"

#include <limits>
#include <optional>

#ifdef __GLIBC__
#include <malloc.h>
#endif
#ifdef PETSC_HAVE_CUDA
#include <petscdevice_cuda.h>
#endif

namespace slant::bench {
namespace {

struct Memory {
  double host, gpu; // bytes that are resident, and in use
};

// Where PETSc keeps nothing on the GPU, all that is there is Slant's, and asking for that does not start CUDA.
PetscErrorCode GetMemory([[maybe_unused]] const Run &run, Memory *memory) {
  SlantMemoryInfo own;

  PetscFunctionBeginUser;
#ifdef __GLIBC__
  if (!run.on_gpu) malloc_trim(0); // or a case that reuses freed pages seems to take none
#endif
  PetscCall(PetscMemoryGetCurrentUsage(&memory->host));
  PetscCall(SlantGetMemoryInfo(&own));
  memory->gpu = double(own.gpu_bytes);
#ifdef PETSC_HAVE_CUDA
  if (run.on_gpu) {
    std::size_t free, total;
    std::uint64_t reserved, used;
    int device;
    cudaMemPool_t pool;
    PetscCallCUDA(cudaDeviceSynchronize());
    PetscCallCUDA(cudaMemGetInfo(&free, &total));
    PetscCallCUDA(cudaGetDevice(&device));
    PetscCallCUDA(cudaDeviceGetMemPool(&pool, device));
    PetscCallCUDA(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved));
    PetscCallCUDA(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
    memory->gpu += double(total - free - (reserved - used)) - double(own.gpu_reserved_bytes);
  }
#endif
  PetscFunctionReturn(kSuccess);
}

// A warm-up loads the GPU's kernels, some of which wait for a restart of GMRES. The host needs less.
PetscErrorCode ShortenToWarmUp(const Run &run, KSP ksp) {
  PetscBool is_automatic;

  PetscFunctionBeginUser;
  PetscCall(PetscObjectTypeCompare(reinterpret_cast<PetscObject>(ksp), KSPSLANT, &is_automatic));
  PetscCall(KSPSetTolerances(ksp, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT, run.on_gpu || is_automatic ? 35 : 1));
  PetscFunctionReturn(kSuccess);
}

struct TimedSolve {
  double setup, solve; // seconds, for all solves
  Memory held;
  PetscInt iterations; // of the last solve
  PetscReal residual;
  KSPConvergedReason reason;
  std::string error; // stock ILU refuses a missing diagonal entry, and GAMG can run out of GPU memory

  double total() const { return setup + solve; }
  double iteration(int solves) const { return solve / solves / double(std::max<PetscInt>(iterations, 1)); }
  bool has_failed() const { return !error.empty(); }
  std::string remark() const { return has_failed() ? ", failed: " + error : reason <= 0 ? ", not converged" : ""; }
};

// The clock starts once CSR is where it is used. With one of Slant's types, the setup includes a first product, and so
// the packing. A warm-up has no count of solves.
PetscErrorCode TimeSolve(const Run &run, const std::string &name, Mat original, std::optional<int> solves,
                         TimedSolve *outcome) {
  OwnedMat A;
  OwnedVec x, b;
  OwnedKSP ksp;
  MatType storage;
  PetscReal norm;
  Memory before, after;
  const auto set_up = [&] {
    if (storage) PetscCall(MatMult(A, b, x));
    return Attempt([&] { return KSPSetUp(ksp); }, &outcome->error);
  };
  const auto solve = [&] {
    return outcome->has_failed() ? kSuccess : Attempt([&] { return SolveOrAbandon(ksp, b, x); }, &outcome->error);
  };

  PetscFunctionBeginUser;
  PetscCall(GetMemory(run, &before));
  PetscCall(ConvertForCase(run, name, original, A.address()));
  PetscCall(MatScale(A, -1));
  PetscCall(MatScale(A, -1));
  PetscCall(MatCreateVecs(A, x.address(), b.address()));
  PetscCall(AttachNullSpaces(original, A));
  PetscCall(SetRightHandSide(original, b));
  PetscCall(VecNorm(b, NORM_2, &norm));
  PetscCall(MatSlantGetStorageType(A, &storage));
  if (!storage) PetscCall(MatMult(A, b, x));
  PetscCall(CreateSolver(name, A, ksp.address()));
  if (!solves) PetscCall(ShortenToWarmUp(run, ksp));
  PetscCall(Time(1, x, set_up, &outcome->setup));
  PetscCall(Time(solves.value_or(1), x, solve, &outcome->solve));
  PetscCall(GetMemory(run, &after));
  outcome->held = {after.host - before.host, after.gpu - before.gpu};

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
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode TimeSolves(const Run &run, const char *problem, Mat original, int solves) {
  TimedSolve first{};

  PetscFunctionBeginUser;
  for (const std::string &name : run.cases) {
    TimedSolve own{};
    if (!run.is_cold) PetscCall(TimeSolve(run, name, original, std::nullopt, &own));
    if (!own.has_failed()) PetscCall(TimeSolve(run, name, original, solves, &own));
    const bool left_host = !run.on_gpu && own.held.gpu > 0;
    if (run.is_cold && left_host) own.setup += run.driver_seconds;
    if (name == run.cases.front()) first = own;
    PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                          "| %s | %s | %.1f | %.1f | %.2f | %" PetscInt_FMT " | %.1f | %.2f | %.0f%s | %.1e%s |\n",
                          problem, name.c_str(), 1e3 * own.setup, 1e3 * own.solve, first.total() / own.total(),
                          own.iterations, 1e6 * own.iteration(solves), first.iteration(solves) / own.iteration(solves),
                          (run.on_gpu || left_host ? own.held.gpu : own.held.host) / 1e6,
                          left_host ? " on the GPU" : "", double(own.residual), own.remark().c_str()));
  }
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode PrintSolves(const Run &run) {
  PetscInt solves = 1;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsGetInt(nullptr, nullptr, "-solves", &solves, nullptr));
  PetscCheck(solves > 0, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "-solves must be positive, not %" PetscInt_FMT,
             solves);
  PetscCall(PrintTable(run, solves > 1 ? ", with " + std::to_string(solves) + " solves after each setup" : "",
                       {"setup, ms", "solve, ms", "times faster", "iterations", "iteration, us", "times faster",
                        "memory, MB", "residual"},
                       [&](const char *problem, Mat A) { return TimeSolves(run, problem, A, int(solves)); }));
  PetscFunctionReturn(kSuccess);
}

} // namespace slant::bench
