// slant-euler: steady compressible flow on an unstructured mesh.
#include "checkpoint.hpp"
#include "output.hpp"
#include "settings.hpp"
#include "text.hpp"

namespace {

constexpr char kHelp[] =
    "Solves the steady 2D Euler equations by implicit finite volumes.\n"
    "  slant-euler [-mesh FILE] -mach M -alpha DEGREES [-refine K]\n"
    "  -mesh FILE             an SU2, Gmsh or Fluent file, also gzipped, or one that DMPlex reads\n"
    "  -surface FILE.csv      where to write the pressure on the walls\n"
    "  -field FILE.vtu        where to write the flow, for ParaView\n"
    "  -checkpoint FILE       where to save the last flow, converged or not\n"
    "  -restart FILE          a checkpoint to start from\n"
    "  -jacobian_view VIEWER  shows or saves the last matrix\n"
    "The linear solver takes PETSc's options; -ksp_type preonly is classic LU-SGS.\n";

PetscErrorCode PrintProblem(const Settings &settings, const FreeStream &stream, const Scheme &scheme) {
  PetscInt unknowns;

  PetscFunctionBeginUser;
  PetscCall(MatGetSize(scheme.jacobian(), &unknowns, nullptr));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "mesh %s\npoints %" PetscInt_FMT " unknowns %" PetscInt_FMT
                        " on the %s, at Mach %g and %g degrees\n",
                        Printable(settings.mesh.Name()).c_str(), unknowns / kFields, unknowns,
                        scheme.is_on_gpu() ? "GPU" : "host", stream.mach, stream.alpha));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode PrintEffort(const MarchReport &report, double setup_time, double total_time) {
  PetscFunctionBeginUser;
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "steps %" PetscInt_FMT "\nretries %" PetscInt_FMT "\niterations %" PetscInt_FMT
                        "\nfirst_residual %.3e\nlast_residual %.3e\n",
                        report.steps, report.retries, report.iterations, report.first_norm, report.norm));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "setup_time %.3f\nresidual_time %.3f\njacobian_time %.3f\npc_setup_time %.3f\nsolve_time %.3f\n"
                        "total_time %.3f\n",
                        setup_time, report.residual_time, report.jacobian_time, report.pc_setup_time, report.solve_time,
                        total_time));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CopyToHost(const Scheme &scheme, Vec state, Flow *flow) {
  const PetscScalar *values;

  PetscFunctionBeginUser;
  PetscCall(VecGetArrayRead(state, &values));
  for (PetscInt i = 0; i < PetscInt(flow->dual.nodes.size()); ++i)
    flow->nodes.push_back(flow->domain.free_stream.gas.ToPrimitive(Load(values, i)));
  PetscCall(VecRestoreArrayRead(state, &values));
  PetscCall(scheme.ComputeOutflows(&flow->outflows));
  PetscFunctionReturn(kSuccess);
}

// A run that fails publishes nothing, so this does it first.
PetscErrorCode KeepAndFail(const Settings &settings, PetscInt steps) {
  std::string kept;

  PetscFunctionBeginUser;
  for (const std::string *path : {&settings.checkpoint, &settings.unconverged.surface, &settings.unconverged.field})
    if (!path->empty()) kept += (kept.empty() ? "; the last flow is in " : " and ") + *path;
  PetscCall(FinishOptions());
  PetscCall(PublishOutputs());
  SETERRQ(PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED,
          "the flow did not converge in %" PetscInt_FMT
          " steps; raise -max_steps, lower -cfl_max, or accept any flow with -rtol 0%s",
          steps, kept.c_str());
}

PetscErrorCode GiveResults(const Settings &settings, const MarchReport &report, const Scheme &scheme, Vec state,
                           Flow flow) {
  const bool is_accepted = report.has_converged || settings.march.rtol == 0;
  const ResultPaths &paths = is_accepted ? settings.converged : settings.unconverged;

  PetscFunctionBeginUser;
  PetscCall(CopyToHost(scheme, state, &flow));
  PetscCall(PrintResults(flow, settings.reference, is_accepted ? "" : "unconverged_"));
  if (!settings.checkpoint.empty()) PetscCall(WriteCheckpoint(flow, state, report.cfl, settings.checkpoint));
  if (!paths.surface.empty()) PetscCall(WriteSurface(flow, paths.surface));
  if (!paths.field.empty()) PetscCall(WriteField(flow, paths.field));
  PetscCall(is_accepted ? settings.jacobian_view.View(scheme.jacobian()) : KeepAndFail(settings, report.steps));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Run() {
  const double start = MPI_Wtime();
  Settings settings;
  Domain domain;
  Dual dual;
  Scheme scheme;
  OwnedVec state;
  MarchReport report;

  PetscFunctionBeginUser;
  PetscCall(ReadSettings(&settings));
  PetscCall(RefuseForeignOptions());
  PetscCall(SetDefaultOptions({{"-ksp_type", KSPTGMRES}, {"-pc_type", PCLUSGS}}));
  PetscCall(CreateDomain(settings.mesh, settings.free_stream, &domain));
  if (!settings.converged.field.empty()) PetscCall(CheckFieldFits(domain.plex));
  PetscCall(CreateDual(domain, &dual));
  PetscCall(scheme.Create(domain, dual));
  PetscCall(scheme.CreateState(state.address()));
  PetscReal saved_cfl = settings.march.cfl;
  if (!settings.restart.empty()) PetscCall(ReadCheckpoint(settings.restart, domain, dual, state, &saved_cfl));
  if (!settings.has_cfl) settings.march.cfl = saved_cfl;
  PetscCall(PrintProblem(settings, domain.free_stream, scheme));
  const double setup_time = MPI_Wtime() - start;
  PetscCall(March(settings.march, &scheme, state, &report));
  PetscCall(PrintEffort(report, setup_time, MPI_Wtime() - start));
  PetscCall(GiveResults(settings, report, scheme, state, {domain, dual}));
  PetscFunctionReturn(kSuccess);
}

} // namespace

int main(int argc, char **argv) { return RunDriver(argc, argv, "slant-euler", kHelp, Run); }
