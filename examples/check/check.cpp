// slant-check: verifies an installation on this machine.
#include "driver.hpp"
#include "owned.hpp"
#include "problems.hpp"
#include "timing.hpp"

#ifdef PETSC_HAVE_CUDA
#include <petscdevice_cuda.h>
#endif

#include <array>

namespace {

constexpr char kHelp[] = "Names PETSc and the hardware, and solves a system with each of Slant's types.\n";

struct Trial {
  const char *subject, *problem;
  MatType matrix;
  KSPType solver;
  PCType preconditioner;
};
constexpr Trial kTrials[] = {{KSPSLANT, "convdiff3d:24", MATAIJ, KSPSLANT, PCSLANT},
                             {MATDIAADAPTIVE, "convdiff3d:24", MATDIAADAPTIVE, KSPGMRES, PCJACOBI},
                             {MATBDIA, "block3d:12", MATBDIA, KSPGMRES, PCJACOBI},
                             {KSPTGMRES, "box3d:24", MATDIAADAPTIVE, KSPTGMRES, PCJACOBI},
                             {KSPSLANTCG, "laplace3d:24", MATDIAADAPTIVE, KSPSLANTCG, PCJACOBI},
                             {KSPSLANTBCGS, "convdiff3d:24", MATDIAADAPTIVE, KSPSLANTBCGS, PCJACOBI},
                             {PCLUSGS, "block3d:12", MATBDIA, KSPTGMRES, PCLUSGS},
                             {PCPARILUT, "convdiff3d:24", MATDIAADAPTIVE, KSPTGMRES, PCPARILUT},
                             {PCSLANTAMG, "laplace3d:24", MATDIAADAPTIVE, KSPTGMRES, PCSLANTAMG}};

PetscErrorCode DescribeMachine() {
  std::array<char, 256> version{};
  std::string place = "none that PETSc uses";
  OwnedMat probe;
  VecType type;
  double bandwidth;

  PetscFunctionBeginUser;
  PetscCall(
      slant::model::Assemble(PETSC_COMM_SELF, slant::model::Parse("laplace3d:2"), MATDIAADAPTIVE, probe.address()));
  PetscCall(MatGetVecType(probe, &type));
#ifdef PETSC_HAVE_CUDA
  if (type == std::string(VECCUDA)) {
    int device;
    cudaDeviceProp properties;
    PetscCallCUDA(cudaGetDevice(&device));
    PetscCallCUDA(cudaGetDeviceProperties(&properties, device));
    place = properties.name;
  }
#endif
  PetscCall(PetscGetVersion(version.data(), version.size()));
  PetscCall(slant::bench::MeasureCopy(type, &bandwidth));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "%s\n%s %zu-bit scalars, %zu-bit indices, %s CUDA\nGPU: %s\nCopy: %.1f GB/s\n", version.data(),
                        PetscDefined(USE_COMPLEX) ? "complex" : "real", 8 * sizeof(PetscScalar), 8 * sizeof(PetscInt),
                        PetscDefined(HAVE_CUDA) ? "with" : "without", place.c_str(), bandwidth / 1e9));
  PetscFunctionReturn(kSuccess);
}

// The trial is too small for the solver to take a GPU by itself, so it is told to if it can.
PetscErrorCode ChooseLocation(KSPSlantLocation *location) {
  OwnedMat probe;
  OwnedKSP ksp;
  std::string cause;

  PetscFunctionBeginUser;
  PetscCall(slant::model::Assemble(PETSC_COMM_WORLD, slant::model::Parse("laplace3d:2"), MATAIJ, probe.address()));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp.address()));
  PetscCall(KSPSetOptionsPrefix(ksp, "probe_"));
  PetscCall(KSPSetOperators(ksp, probe, probe));
  PetscCall(KSPSetType(ksp, KSPSLANT));
  PetscCall(KSPSlantSetLocation(ksp, KSP_SLANT_LOCATION_GPU));
  PetscCall(Attempt([&] { return KSPSetUp(ksp); }, &cause));
  *location = cause.empty() ? KSP_SLANT_LOCATION_GPU : KSP_SLANT_LOCATION_HOST;
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "-ksp_type slant %s%s\n",
                        cause.empty() ? "can use the GPU" : "stays on the host: ", cause.c_str()));
  PetscFunctionReturn(kSuccess);
}

// |A x - b| / (eps (|A| |x| + |b|) n) in the maximum norm, as HPL takes it. Stock PETSc computes b and the residual.
PetscErrorCode ScaledResidual(const Trial &trial, KSPSlantLocation location, PetscReal *scaled) {
  const slant::model::Problem problem = slant::model::Parse(trial.problem);
  OwnedMat stock, A;
  OwnedVec x, b, r;
  OwnedKSP ksp;
  PetscReal of_A, of_x, of_b, of_r;

  PetscFunctionBeginUser;
  PetscCall(slant::model::Assemble(PETSC_COMM_WORLD, problem, MATAIJ, stock.address()));
  PetscCall(slant::model::Assemble(PETSC_COMM_WORLD, problem, trial.matrix, A.address()));
  PetscCall(MatCreateVecs(A, x.address(), b.address()));
  PetscCall(VecDuplicate(b, r.address()));
  PetscCall(VecSetRandom(x, nullptr));
  PetscCall(MatMult(stock, x, b));

  PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp.address()));
  PetscCall(KSPSetOperators(ksp, A, A));
  PetscCall(KSPSetTolerances(ksp, 1000 * PETSC_MACHINE_EPSILON, 0, PETSC_DEFAULT, 2000));
  PetscCall(PetscOptionsSetValue(nullptr, "-ksp_type", trial.solver)); // whatever PETSC_OPTIONS holds
  PetscCall(PetscOptionsSetValue(nullptr, "-pc_type", trial.preconditioner));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(KSPSlantSetLocation(ksp, location));
  PetscCall(KSPSolve(ksp, b, x));

  PetscCall(MatResidual(stock, b, x, r));
  PetscCall(MatNorm(stock, NORM_INFINITY, &of_A));
  PetscCall(VecNorm(x, NORM_INFINITY, &of_x));
  PetscCall(VecNorm(b, NORM_INFINITY, &of_b));
  PetscCall(VecNorm(r, NORM_INFINITY, &of_r));
  *scaled = of_r / (PETSC_MACHINE_EPSILON / 2 * (of_A * of_x + of_b) * PetscReal(problem.rows));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Run() {
  constexpr PetscReal kThreshold = 16; // HPL's
  int failures = 0;
  KSPSlantLocation location;

  PetscFunctionBeginUser;
  PetscCall(RefuseForeignOptions());
  PetscCall(DescribeMachine());
  PetscCall(ChooseLocation(&location));
  for (const Trial &trial : kTrials) {
    PetscReal scaled;
    PetscCall(ScaledResidual(trial, location, &scaled));
    const bool passes = scaled < kThreshold;
    failures += !passes;
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%-12s scaled residual %.1e  %s\n", trial.subject, double(scaled),
                          passes ? "passed" : "FAILED"));
  }
  PetscCheck(failures == 0, PETSC_COMM_WORLD, PETSC_ERR_PLIB, "%d types failed", failures);
  PetscCall(FinishOptions());
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "All passed\n"));
  PetscFunctionReturn(kSuccess);
}

} // namespace

int main(int argc, char **argv) { return RunDriver(argc, argv, "slant-check", kHelp, Run); }
