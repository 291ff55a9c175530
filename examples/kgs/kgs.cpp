// slant-kgs: the Klein-Gordon-Schroedinger equations in the time domain.
#include "checkpoint.hpp"
#include "field_files.hpp"
#include "fields.hpp"
#include "output.hpp"
#include "progress.hpp"
#include "resolution.hpp"
#include "solver.hpp"

#include <cmath>

namespace {

constexpr char kHelp[] =
    "Solves the Klein-Gordon-Schroedinger equations with a conservative scheme.\n"
    "  slant-kgs -case plane|soliton|collision -dim 1|2|3 -n N -t_end T\n"
    "  slant-kgs -initial_psi FILE.npy -initial_phi FILE.npy -initial_phi_t FILE.npy -box X0,X1 -t_end T\n"
    "  slant-kgs -restart FILE -t_end T\n"
    "  -output FILE.vtr      where to write the final fields, for ParaView\n"
    "  -output_every N       write FILE_STEP.vtr every N steps too, and their list FILE.pvd\n"
    "  -invariants FILE.csv  where to write the mass and the energy, every step or -invariants_every N\n"
    "  -checkpoint FILE      where to save the run, at its end and -checkpoint_every N steps\n"
    "-ksp_* and -pc_* options go to psi's solver, and -phi_ksp_* and -phi_pc_* to phi's.\n"
    "-ksp_rtol reaches both.\n";

PetscErrorCode Prepare(Simulation &simulation, Checkpoints &checkpoints) {
  Scheme &scheme = simulation.scheme;
  State &state = scheme.state;
  FieldFiles files;
  Presets presets;

  PetscFunctionBeginUser;
  PetscCall(files.SetFromOptions());
  PetscCall(simulation.series.SetFromOptions());
  PetscCall(simulation.history.SetFromOptions());
  PetscCall(checkpoints.SetFromOptions(&presets));
  if (!checkpoints.is_restart()) PetscCall(files.Read(&presets));
  PetscCall(ReadSettings(presets, &state.settings));
  PetscCall(GetStorageTypes(MATBDIA, &state.types));
  PetscCall(RefuseForeignOptions());
  PetscCall(CheckSize(state));

  PetscCall(CreateFields(state));
  if (!checkpoints.is_restart())
    PetscCall(state.settings.kind == Case::File ? files.MoveInto(state) : SetInitialData(state));
  PetscCall(SetUp(scheme));
  PetscCall(checkpoints.is_restart() ? checkpoints.Restore(simulation) : Start(scheme));
  PetscCall(ReadInnerOptions(scheme.psi_solver.ksp()));
  PetscCall(RefuseUnreadOptions());
  PetscCall(simulation.series.ClaimFrames(state));
  PetscFunctionReturn(kSuccess);
}

// Frames and checkpoints are published at once, with the invariants so far, and outlast a later failure.
PetscErrorCode Record(Simulation &simulation, const Checkpoints &checkpoints) {
  const State &state = simulation.scheme.state;
  const bool has_frame = simulation.series.IsFrameDue(state.step), has_checkpoint = checkpoints.IsDue(state.step);

  PetscFunctionBeginUser;
  PetscCall(simulation.history.Record(simulation.scheme));
  if (has_frame) PetscCall(simulation.series.WriteFrame(state));
  if (has_checkpoint) PetscCall(checkpoints.Write(simulation));
  if (!has_frame && !has_checkpoint) PetscFunctionReturn(kSuccess);
  PetscCall(simulation.history.Write(state.settings));
  PetscCall(PublishOutputs());
  PetscFunctionReturn(kSuccess);
}

// Gives the mean seconds of a step, without its output.
PetscErrorCode TakeSteps(Simulation &simulation, const Checkpoints &checkpoints, Progress &progress, double *mean) {
  const State &state = simulation.scheme.state;
  PetscLogStage stage;

  PetscFunctionBeginUser;
  PetscCall(PetscLogStageRegister("Steps", &stage));
  PetscCall(Record(simulation, checkpoints));
  *mean = 0;
  for (double taken = 1; state.step < state.settings.steps; ++taken) {
    const double start = MPI_Wtime();
    PetscCall(PetscLogStagePush(stage));
    const PetscErrorCode outcome = Step(simulation.scheme);
    PetscCall(PetscLogStagePop());
    PetscCall(outcome);
    *mean += (MPI_Wtime() - start - *mean) / taken;
    PetscCall(Record(simulation, checkpoints));
    if (progress.IsDue())
      PetscCall(PetscPrintf(PETSC_COMM_WORLD, "step %" PetscInt_FMT " of %" PetscInt_FMT ", t = %.6g, %.0f s to go\n",
                            state.step, state.settings.steps, double(state.time()),
                            *mean * double(state.settings.steps - state.step)));
  }
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ReportAccuracy(const Simulation &simulation, EstimatedError *error) {
  const State &state = simulation.scheme.state;
  const Invariants last = simulation.history.latest(), drift = simulation.history.Drift(last);
  Scales scales;
  PetscReal psi_error, phi_error;

  PetscFunctionBeginUser;
  if (state.settings.has_exact_solution()) {
    PetscCall(MeasureErrors(state, &psi_error, &phi_error));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "error_psi %.4e\nerror_phi %.4e\n", double(psi_error), double(phi_error)));
  }
  PetscCall(MeasureScales(state, simulation.scheme.operators.laplacian(), state.settings.dt, &scales));
  *error = EstimateError(state.settings, scales);
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "estimated_error %.1e\n", double(error->in_space + error->in_time)));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "mass %.10f\nenergy %.10f\nmass_drift %.3e\nenergy_drift %.3e\n",
                        double(last.mass), double(last.energy), double(std::abs(drift.mass)),
                        double(std::abs(drift.energy))));
  PetscFunctionReturn(kSuccess);
}

// Fails if the fields have outgrown a grid or a step that was left to the program. The outputs are kept.
PetscErrorCode CheckChoices(const Settings &settings, EstimatedError error) {
  constexpr PetscReal kMost = 0.05; // the estimate is several times the error
  PetscBool has_n, has_order, has_dt;

  PetscFunctionBeginUser;
  for (const auto &[name, is_set] : {std::pair{"-n", &has_n}, {"-order", &has_order}, {"-dt", &has_dt}})
    PetscCall(PetscOptionsHasName(nullptr, nullptr, name, is_set));
  const bool is_coarse = !has_n && !has_order && error.in_space > kMost, is_long = !has_dt && error.in_time > kMost;
  if (!is_coarse && !is_long) PetscFunctionReturn(kSuccess);
  PetscCall(PublishOutputs());
  SETERRQ(PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED,
          "the fields have outgrown %s points and steps of %g, so the result is not accurate; give %s",
          GridName(settings).c_str(), double(settings.dt),
          !is_long                 ? "a larger -n"
          : error.in_space > kMost ? "more points and a shorter -dt"
                                   : "a shorter -dt");
}

PetscErrorCode Run() {
  const double start = MPI_Wtime();
  Simulation simulation;
  Checkpoints checkpoints;
  Progress progress;
  const Scheme &scheme = simulation.scheme;
  const State &state = scheme.state;
  double step_time;
  EstimatedError error{};

  PetscFunctionBeginUser;
  PetscCall(SetDefaultOptions({{"-ksp_type", KSPTGMRES},
                               {"-ksp_tgmres_basis", "single"},
                               {"-pc_type", PCLUSGS},
                               {"-pc_lusgs_precision", "single"},
                               {"-phi_ksp_type", KSPCG},
                               {"-phi_pc_type", PCNONE}}));
  PetscCall(progress.SetFromOptions());
  PetscCall(Prepare(simulation, checkpoints));
  const double ready = MPI_Wtime();
  PetscCall(DescribeSettings(state.settings));
  PetscCall(DescribeSolver("for psi", scheme.psi_solver.ksp()));
  PetscCall(DescribeSolver("for phi", scheme.phi_solver.ksp()));

  PetscCall(TakeSteps(simulation, checkpoints, progress, &step_time));
  PetscCall(ReportAccuracy(simulation, &error));
  PetscCall(simulation.series.WriteFinal(state));
  PetscCall(simulation.history.Write(state.settings));
  if (!checkpoints.IsDue(state.step)) PetscCall(checkpoints.Write(simulation));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "psi_iterations_per_step %.2f\nphi_iterations_per_step %.2f\n"
                        "setup_time %.3f s\ntime_per_step %.6f s\ntotal_time %.3f s\n",
                        scheme.psi_solver.mean_iterations(), scheme.phi_solver.mean_iterations(), ready - start,
                        step_time, MPI_Wtime() - start));
  PetscCall(CheckChoices(state.settings, error));
  PetscFunctionReturn(kSuccess);
}

} // namespace

int main(int argc, char **argv) { return RunDriver(argc, argv, "slant-kgs", kHelp, Run); }
