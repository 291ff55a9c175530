// slant-kgs: the Klein-Gordon-Schroedinger equations in the time domain.
#include "fields.hpp"
#include "memory.hpp"
#include "progress.hpp"
#include "scheme.hpp"
#include "series.hpp"
#include "solver.hpp"

#include <cmath>

namespace {

constexpr char kHelp[] = "Solves the Klein-Gordon-Schroedinger equations with a conservative scheme.\n"
                         "  slant-kgs -case plane|soliton|collision -dim 2|3 -n N -dt T -t_end T\n"
                         "  -output FILE.vtr  where to write the final fields, for ParaView\n"
                         "  -output_every N   write FILE_STEP.vtr every N steps too, and their list FILE.pvd\n"
                         "-ksp_* and -pc_* options go to psi's solver, and -phi_ksp_* and -phi_pc_* to phi's.\n"
                         "-ksp_rtol reaches both.\n";

PetscErrorCode CheckSize(const Settings &s, const StorageTypes &types) {
  constexpr double kSolverVectors = 40; // GMRES(30), the state and the grid
  const double points = std::pow(double(s.n), double(s.dim)), stencil = 2.0 * double(s.dim) + 1;
  const double psi_nonzeros = points * kPsiComponents * (stencil + kPsiComponents - 1);
  const double vector_size = points * (kPsiComponents * kSolverVectors + (kPsiComponents + 1.0) * double(s.history));
  return CheckFits("a grid of " + std::to_string(s.n) + "^" + std::to_string(s.dim) + " points",
                   {psi_nonzeros + points * stencil, vector_size, psi_nonzeros}, types.vec.c_str());
}

// Gives the seconds that the steps took, without their output.
PetscErrorCode TakeSteps(Scheme &scheme, Series &series, Progress &progress, double *seconds) {
  const State &state = scheme.state;
  PetscLogStage stage;

  PetscFunctionBeginUser;
  PetscCall(PetscLogStageRegister("Steps", &stage));
  PetscCall(series.WriteFrame(state));
  *seconds = 0;
  while (state.step < state.settings.steps) {
    const double start = MPI_Wtime();
    PetscCall(PetscLogStagePush(stage));
    const PetscErrorCode outcome = Step(scheme);
    PetscCall(PetscLogStagePop());
    PetscCall(outcome);
    *seconds += MPI_Wtime() - start;
    PetscCall(series.WriteFrame(state));
    if (progress.IsDue())
      PetscCall(PetscPrintf(PETSC_COMM_WORLD, "step %" PetscInt_FMT " of %" PetscInt_FMT ", t = %.6g, %.0f s to go\n",
                            state.step, state.settings.steps, double(state.time()),
                            *seconds / double(state.step) * double(state.settings.steps - state.step)));
  }
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ReportAccuracy(const Scheme &scheme, const Invariants &first) {
  Invariants last;
  PetscReal psi_error, phi_error;

  PetscFunctionBeginUser;
  if (scheme.state.settings.kind != Case::Collision) {
    PetscCall(MeasureErrors(scheme.state, &psi_error, &phi_error));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "error_psi %.4e\nerror_phi %.4e\n", double(psi_error), double(phi_error)));
  }
  PetscCall(MeasureInvariants(scheme, &last));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "mass %.10f\nenergy %.10f\nmass_drift %.3e\nenergy_drift %.3e\n",
                        double(last.mass), double(last.energy), double(PetscAbsReal(last.mass / first.mass - 1)),
                        double(PetscAbsReal(last.energy / first.energy - 1))));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Run() {
  const double start = MPI_Wtime();
  Settings settings;
  Series series;
  Progress progress;
  StorageTypes types;
  Scheme scheme;
  Invariants first;
  double stepping;

  PetscFunctionBeginUser;
  PetscCall(SetDefaultOptions({{"-ksp_type", KSPTGMRES},
                               {"-ksp_tgmres_basis", "single"},
                               {"-pc_type", PCLUSGS},
                               {"-phi_ksp_type", KSPCG},
                               {"-phi_pc_type", PCNONE}}));
  PetscCall(ReadSettings(&settings));
  PetscCall(progress.SetFromOptions());
  PetscCall(series.SetFromOptions(settings.steps));
  PetscCall(GetStorageTypes(MATBDIA, &types));
  PetscCall(RefuseForeignOptions());
  PetscCall(CheckSize(settings, types));
  PetscCall(Start(settings, types, scheme));
  PetscCall(ReadInnerOptions(scheme.psi_solver.ksp()));
  PetscCall(RefuseUnreadOptions());
  PetscCall(MeasureInvariants(scheme, &first));
  const double ready = MPI_Wtime();
  PetscCall(DescribeSettings(settings));
  PetscCall(DescribeSolver("for psi", scheme.psi_solver.ksp()));
  PetscCall(DescribeSolver("for phi", scheme.phi_solver.ksp()));

  PetscCall(TakeSteps(scheme, series, progress, &stepping));
  PetscCall(ReportAccuracy(scheme, first));
  PetscCall(series.WriteFinal(scheme.state));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "psi_iterations_per_step %.2f\nphi_iterations_per_step %.2f\n"
                        "setup_time %.3f s\ntime_per_step %.6f s\ntotal_time %.3f s\n",
                        scheme.psi_solver.mean_iterations(), scheme.phi_solver.mean_iterations(), ready - start,
                        stepping / double(settings.steps), MPI_Wtime() - start));
  PetscFunctionReturn(kSuccess);
}

} // namespace

int main(int argc, char **argv) { return RunDriver(argc, argv, "slant-kgs", kHelp, Run); }
