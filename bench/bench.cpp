// slant-bench: times several sets of options on the same matrices, in one run.
#include "problems.hpp"
#include "table.hpp"

#ifdef PETSC_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

#include <chrono>

namespace slant::bench {
namespace {

constexpr char kHelp[] =
    "Times products, preconditioners or solves for each case, and compares them with the first case.\n"
    "  -problems SPEC,...  model problems, NAME:POINTS[:BLOCK[:GROUP]], or paths of PETSc binary matrices\n"
    "                      FILE.rhs is a file's right-hand side, and FILE.coordinates gives its rigid motions\n"
    "  -cases a,b,...      options prefixes: -a_mat_type, -a_ksp_type, ... Without a type, the matrix is stock CSR\n"
    "  -vectors N          time products with a dense matrix of N columns\n"
    "  -transposed         time transposed products\n"
    "  -solve              solve A x = b, by default ones, to a true residual of 1e-8 instead of timing products\n"
    "  -solves N           with -solve, time N solves after each setup\n"
    "  -cold               with -solve, start from host matrices, without a warm-up and before anything starts CUDA\n"
    "  -apply              time the preconditioner's setups and its application, in stock products\n"
    "  -events NAME,...    with -apply, the milliseconds of these log events in the first setup\n"
    "  -reuse              compare a setup after the values have changed by 5% with a fresh one\n"
    "  -cpu_time           count the process's CPU time, which is steadier on a busy host and wrong for a GPU\n";

double driver_seconds = 0;

// A PETSc with CUDA loads the driver as it starts, which would hide that from a cold solve. So it is timed before.
void LoadDriver() {
  const auto start = std::chrono::steady_clock::now();
#ifdef PETSC_HAVE_CUDA
  if (int devices; cudaGetDeviceCount(&devices) != cudaSuccess) (void)cudaGetLastError();
#endif
  driver_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Slant's matrices hand out CUDA vectors exactly when there is a GPU to use.
PetscErrorCode UsesGpu(PetscBool *on_gpu) {
  OwnedMat A;
  VecType type;

  PetscFunctionBeginUser;
  PetscCall(model::Assemble(PETSC_COMM_SELF, model::Parse("laplace3d:2"), MATDIAADAPTIVE, A.address()));
  PetscCall(MatGetVecType(A, &type));
  PetscCall(PetscStrcmp(type, VECCUDA, on_gpu));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Benchmark() {
  using Table = PetscErrorCode (*)(const Run &);
  Table print = PrintProducts;
  PetscBool on_gpu = PETSC_FALSE, is_cold = PETSC_FALSE;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsGetBool(nullptr, nullptr, "-cpu_time", &counts_cpu_time, nullptr));
  PetscCall(PetscOptionsGetBool(nullptr, nullptr, "-cold", &is_cold, nullptr));
  if (!is_cold) PetscCall(UsesGpu(&on_gpu));
  Run run{bool(on_gpu), bool(is_cold), driver_seconds, {}, {}};
  for (const auto &[option, list] : {std::pair{"-problems", &run.problems}, {"-cases", &run.cases}}) {
    PetscCall(GetList(option, list));
    PetscCheck(!list->empty(), PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "%s is missing; see -help", option);
  }
  for (const auto &[option, table] : {std::pair<const char *, Table>{"-solve", PrintSolves},
                                      {"-apply", PrintPreconditioners},
                                      {"-reuse", PrintReuse}}) {
    PetscBool is_chosen = PETSC_FALSE;
    PetscCall(PetscOptionsGetBool(nullptr, nullptr, option, &is_chosen, nullptr));
    if (is_chosen) print = table;
  }
  PetscCall(print(run));
  PetscFunctionReturn(kSuccess);
}

} // namespace
} // namespace slant::bench

int main(int argc, char **argv) {
  slant::bench::LoadDriver();
  return RunDriver(argc, argv, "slant-bench", slant::bench::kHelp, slant::bench::Benchmark);
}
