// slant-euler: steady compressible flow on an unstructured mesh.
#include "march.hpp"
#include "paths.hpp"
#include "plex.hpp"
#include "results.hpp"
#include "text.hpp"
#include "viewer_output.hpp"

#include <cmath>
#include <sstream>

namespace {

constexpr char kHelp[] = "Solves the steady 2D Euler equations by implicit finite volumes.\n"
                         "  slant-euler [-mesh FILE] -mach M -alpha DEGREES [-refine K]\n"
                         "  -mesh FILE             an SU2 file, also gzipped, or one that DMPlex reads\n"
                         "  -surface FILE.csv      where to write the pressure on the walls\n"
                         "  -field FILE.vtu        where to write the flow, for ParaView\n"
                         "  -jacobian_view VIEWER  shows or saves the last matrix\n"
                         "The linear solver takes PETSc's options; -ksp_type preonly is classic LU-SGS.\n";

struct Options {
  MeshOptions mesh;
  MarchOptions march;
  PetscReal mach = 0.8, alpha = 1.25, chord = 1;
  std::string surface, field;
  MatrixView jacobian_view;
};

std::vector<std::string> SplitAtCommas(const std::string &list) {
  std::vector<std::string> names;
  std::istringstream stream(list);
  for (std::string name; std::getline(stream >> std::ws, name, ',');) names.push_back(name);
  return names;
}

PetscErrorCode ReadOptions(Options *options) {
  MarchOptions &march = options->march;
  std::string walls, far_fields;

  PetscFunctionBeginUser;
  PetscOptionsBegin(PETSC_COMM_WORLD, nullptr, "Options of slant-euler", nullptr);
  const auto text = [&](const char *name, const char *help, std::string *value) {
    std::array<char, PETSC_MAX_PATH_LEN> given{};
    PetscBool is_set;
    PetscCall(PetscOptionsString(name, help, nullptr, "", given.data(), given.size(), &is_set));
    PetscCheck(!is_set || given[0], PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "%s needs a value", name);
    *value = given.data();
    return kSuccess;
  };
  const auto real = [&](const char *name, const char *help, PetscReal low, PetscReal high, PetscReal *value) {
    PetscCall(PetscOptionsReal(name, help, nullptr, *value, value, nullptr));
    PetscCheck(*value >= low && *value <= high, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
               "%s must be from %g to %g, not %g", name, low, high, *value);
    return kSuccess;
  };
  const auto count = [&](const char *name, const char *help, PetscInt low, PetscInt *value) {
    PetscCall(PetscOptionsInt(name, help, nullptr, *value, value, nullptr));
    PetscCheck(*value >= low, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
               "%s must be at least %" PetscInt_FMT ", not %" PetscInt_FMT, name, low, *value);
    return kSuccess;
  };
  PetscCall(count("-refine", "Times to split each cell in four", 0, &options->mesh.refinements));
  PetscCall(text("-wall", "Markers that are slip walls, with commas between", &walls));
  PetscCall(text("-farfield", "Markers that are far fields, with commas between", &far_fields));
  PetscCall(real("-mach", "Mach number of the free stream", 0.01, 20, &options->mach));
  PetscCall(real("-alpha", "Angle of the free stream in degrees", -360, 360, &options->alpha));
  PetscCall(real("-chord", "Reference length of CL and CD", 1e-12, 1e12, &options->chord));
  PetscCall(real("-cfl", "CFL number of the first step", 0.01, 1e12, &march.cfl));
  PetscCall(real("-cfl_growth", "Its factor after each step", 1, 1000, &march.cfl_growth));
  PetscCall(real("-cfl_max", "Its limit", 0.01, 1e12, &march.cfl_max));
  PetscCall(real("-rtol", "Fall of the residual to reach; 0 takes all the steps", 0, 1, &march.rtol));
  PetscCall(count("-max_steps", "Most pseudo-time steps", 0, &march.max_steps));
  PetscCall(count("-preconditioner_lag", "Steps that share one preconditioner", 1, &march.preconditioner_lag));
  PetscOptionsEnd();
  options->mesh.markers = {SplitAtCommas(walls), SplitAtCommas(far_fields)};
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ReadPaths(Options *options) {
  PetscFunctionBeginUser;
  PetscCall(GetInputPath("-mesh", "the mesh", &options->mesh.path));
  PetscCall(GetOutputPath("-surface", {".csv"}, &options->surface));
  PetscCall(GetOutputPath("-field", {".vtu"}, &options->field));
  PetscCall(options->jacobian_view.SetFromOptions("-jacobian_view"));
  PetscFunctionReturn(kSuccess);
}

Primitive FreeStream(const Options &options) {
  const PetscReal angle = options.alpha * PETSC_PI / 180;
  return {1, options.mach * std::cos(angle), options.mach * std::sin(angle), 1 / kGamma};
}

PetscErrorCode PrintProblem(const Options &options, const Scheme &scheme) {
  PetscInt unknowns;

  PetscFunctionBeginUser;
  PetscCall(MatGetSize(scheme.jacobian(), &unknowns, nullptr));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "mesh %s\npoints %" PetscInt_FMT " unknowns %" PetscInt_FMT
                        " on the %s, at Mach %g and %g degrees\n",
                        Printable(options.mesh.Name()).c_str(), unknowns / kFields, unknowns,
                        scheme.is_on_gpu() ? "GPU" : "host", options.mach, options.alpha));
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

PetscErrorCode GiveResults(const Options &options, DM plex, const Dual &dual, Vec state) {
  Flow flow{dual, FreeStream(options), {}};

  PetscFunctionBeginUser;
  PetscCall(CopyToHost(state, &flow));
  PetscCall(PrintResults(flow, options.chord));
  if (!options.surface.empty()) PetscCall(WriteSurface(flow, options.surface));
  if (!options.field.empty()) PetscCall(WriteField(plex, flow, options.field));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Run() {
  const double start = MPI_Wtime();
  Options options;
  OwnedDM plex;
  Dual dual;
  Scheme scheme;
  OwnedVec state;
  MarchReport report;
  PetscReal alpha_offset;

  PetscFunctionBeginUser;
  PetscCall(ReadOptions(&options));
  PetscCall(ReadPaths(&options));
  PetscCall(RefuseForeignOptions());
  PetscCall(SetDefaultOptions({{"-ksp_type", KSPTGMRES}, {"-pc_type", PCLUSGS}}));
  PetscCall(CreatePlex(options.mesh, plex.address(), &alpha_offset));
  options.alpha += alpha_offset;
  if (!options.field.empty()) PetscCall(CheckFieldFits(plex));
  PetscCall(CreateDual(plex, &dual));
  PetscCall(scheme.Create(plex, dual, FreeStream(options)));
  PetscCall(scheme.CreateState(state.address()));
  PetscCall(PrintProblem(options, scheme));
  const double setup_time = MPI_Wtime() - start;
  PetscCall(March(options.march, &scheme, state, &report));

  PetscCall(PrintEffort(report, setup_time, MPI_Wtime() - start));
  PetscCheck(report.has_converged || options.march.rtol == 0, PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED,
             "the flow did not converge in %" PetscInt_FMT
             " steps; raise -max_steps, lower -cfl_max, or accept any flow with -rtol 0",
             report.steps);
  PetscCall(GiveResults(options, plex, dual, state));
  PetscCall(options.jacobian_view.View(scheme.jacobian()));
  PetscFunctionReturn(kSuccess);
}

} // namespace

int main(int argc, char **argv) { return RunDriver(argc, argv, "slant-euler", kHelp, Run); }
