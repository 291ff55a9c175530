// slant-reactor: the multiplication factor and power map of a reactor core, by multigroup diffusion.
#include "nodal.hpp"
#include "paths.hpp"
#include "report.hpp"
#include "text.hpp"

#include <cmath>

namespace {

constexpr char kHelp[] = "Finds a reactor core's k-eff and power map by multigroup diffusion.\n"
                         "  slant-reactor -deck FILE.toml\n"
                         "  -power_csv FILE   where to write the assembly power map\n"
                         "  -axial_csv FILE   where to write the axial power\n"
                         "  -flux_csv FILE    where to write each region's mean fluxes\n"
                         "  -output FILE.vtr  where to write the fields, for ParaView\n"
                         "The method is nodal, unless -cell_size asks for finite differences.\n"
                         "-ksp_* and -pc_* options go to every group's solver.\n";

struct Settings {
  std::string deck;
  OutputPaths outputs;
  PetscReal width = 2, height = 2;    // of finite differences, or of the nodal method's outputs
  std::optional<NodalSettings> nodal; // absent for finite differences
  PetscBool wants_adjoint = PETSC_FALSE;
};

PetscErrorCode ReadSettings(Settings *settings) {
  PetscReal &width = settings->width, &height = settings->height;
  PetscBool has_width = PETSC_FALSE, has_height = PETSC_FALSE;

  PetscFunctionBeginUser;
  PetscCall(GetInputPath("-deck", "the deck", &settings->deck));
  PetscCall(settings->outputs.SetFromOptions());
  PetscOptionsBegin(PETSC_COMM_WORLD, nullptr, "Reactor", nullptr);
  PetscCall(PetscOptionsBool("-adjoint", "Also find the adjoint mode", nullptr, settings->wants_adjoint,
                             &settings->wants_adjoint, nullptr));
  PetscCall(PetscOptionsReal("-cell_size", "Use finite differences, on cells at most this wide in cm", nullptr, width,
                             &width, &has_width));
  height = width;
  PetscCall(
      PetscOptionsReal("-cell_height", "The tallest cell, if that differs", nullptr, height, &height, &has_height));
  if (!has_width && !has_height) {
    PetscCall(PetscOptionsReal("-output_cell_size", "The widest cell of the nodal method's outputs", nullptr, width,
                               &width, nullptr));
    height = width;
    settings->nodal.emplace();
  }
  PetscOptionsEnd();
  for (const auto &[option, size] :
       {std::pair{settings->nodal ? "-output_cell_size" : "-cell_size", width}, {"-cell_height", height}})
    PetscCheck(size > 0 && std::isfinite(size), PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "%s must be positive, not %g",
               option, double(size));
  if (settings->nodal) PetscCall(settings->nodal->SetFromOptions());
  PetscFunctionReturn(kSuccess);
}

// One iteration with multigrid serves Davidson's method, and nearly always meets the looser tolerance. The nodal
// method's coarse mesh is too small to repay it.
PetscErrorCode SetDefaultSolver(const Settings &settings, const Deck &deck) {
  PetscBool has_preconditioner;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsHasName(nullptr, nullptr, "-pc_type", &has_preconditioner));
  const bool takes_multigrid = !settings.nodal && !has_preconditioner;
  PetscCall(SetDefaultOptions({{"-ksp_type", deck.is_symmetric() ? KSPSLANTCG : KSPSLANTBCGS},
                               {"-pc_type", takes_multigrid ? PCSLANTAMG : PCLUSGS},
                               {"-pc_lusgs_omega", "1.5"},
                               {"-ksp_rtol", takes_multigrid ? "0.3" : "0.1"}}));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Warn(const std::string &cause) {
  return PetscFPrintf(PETSC_COMM_WORLD, PETSC_STDERR, "slant-reactor: warning: %s\n", Printable(cause).c_str());
}

// By the method that the settings choose. `mode` is the core's, if it is known.
PetscErrorCode Solve(const Settings &settings, const Deck &deck, Problem problem, const Solution *mode,
                     MeshSolver &solver, Result *result) {
  Solution &solution = result->solution;
  std::optional<Errors> errors;

  PetscFunctionBeginUser;
  solution.problem = problem;
  if (!settings.nodal) {
    const CellSize size = SizeOfCells(deck, settings.width, settings.height);
    PetscCall(CheckSize(deck, CountCells(deck, size), Basis(), solver.types));
    PetscCall(CreateMesh(deck, DivideEvenly(deck, size), 1, &solution.mesh));
    if (!mode) PetscCall(PrintMesh(solution.mesh));
    PetscCall(solver.Solve(nullptr, nullptr, solver.settings.tolerance, &solution));
  } else if (deck.is_adjoint) {
    PetscCall(SolveLike(*mode, deck, solver, &solution));
  } else {
    PetscCall(SolveByNodes(deck, mode, *settings.nodal, solver, &solution, &errors));
    if (!mode) PetscCall(PrintMesh(solution.mesh));
  }
  PetscCall(CheckSign(solution));
  PetscCall(TallyUp(solution, &result->tally));
  if (!errors) PetscFunctionReturn(kSuccess);
  PetscCall(PrintErrors(*errors, solution));
  if (errors->Excess(settings.nodal->tolerance) > 1)
    PetscCall(Warn(deck.path +
                   ": the estimated errors are above those of -nodal_rtol; -nodal_max_refinements allows more work"));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Study(const Settings &settings, const Deck &deck, MeshSolver &solver) {
  const CellSize output_size = SizeOfCells(deck, settings.width, settings.height);
  const bool has_fuel = deck.has_fuel(), has_source = deck.has_source();
  Deck adjoint_deck;
  Result mode, response, adjoint;

  PetscFunctionBeginUser;
  PetscCheck(has_fuel || !settings.wants_adjoint, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-adjoint needs a core with fuel, and %s has none", deck.path.c_str());
  PetscCall(CheckOutputs(settings.outputs, deck, output_size, settings.wants_adjoint));
  if (settings.wants_adjoint) solver.settings.is_tolerance_fixed = PETSC_TRUE; // so that the two k agree
  solver.uses_nodes = settings.nodal.has_value();
  if (has_fuel) {
    PetscCall(Solve(settings, deck, Problem::Mode, nullptr, solver, &mode));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "k_eff %.6f\n", mode.solution.k));
  }
  if (has_source) {
    PetscCheck(mode.solution.k < 1 - 10 * solver.settings.tolerance, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
               "%s: a source has a steady flux only in a subcritical core, and k-eff is %.6f", deck.path.c_str(),
               mode.solution.k);
    PetscCall(Solve(settings, deck, Problem::Source, has_fuel ? &mode.solution : nullptr, solver, &response));
  }
  const Result &result = has_source ? response : mode;
  if (has_fuel) PetscCall(PrintPowers(result));
  if (settings.wants_adjoint) {
    adjoint_deck = AdjointOf(deck);
    PetscCall(Solve(settings, adjoint_deck, Problem::Mode, &mode.solution, solver, &adjoint));
    PetscCall(PrintImportances(adjoint));
  }
  PetscCall(WriteOutputs(settings.outputs, output_size, result, settings.wants_adjoint ? &adjoint : nullptr));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Run() {
  const double start = MPI_Wtime();
  Settings settings;
  MeshSolver solver;
  Deck deck;

  PetscFunctionBeginUser;
  PetscCall(ReadSettings(&settings));
  PetscCall(solver.SetFromOptions());
  PetscCall(RefuseForeignOptions());
  if (WantsHelp() && settings.deck.empty()) PetscFunctionReturn(kSuccess);
  PetscCheck(!settings.deck.empty(), PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "name a core with -deck FILE.toml; -help lists the options");

  PetscCall(ReadDeck(settings.deck, &deck));
  for (const std::string &warning : deck.warnings) PetscCall(Warn(warning));
  if (!deck.title.empty()) PetscCall(PetscPrintf(PETSC_COMM_WORLD, "title %s\n", Printable(deck.title).c_str()));
  PetscCall(SetDefaultSolver(settings, deck));
  PetscCall(Study(settings, deck, solver));

  const double total = MPI_Wtime() - start;
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "eigen_iterations %" PetscInt64_FMT "\nlinear_iterations %" PetscInt64_FMT "\n",
                        solver.iterations, solver.linear_iterations));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "setup_time %.3f s\nsolve_time %.3f s\ntotal_time %.3f s\n",
                        solver.setup_seconds, solver.seconds, total));
  PetscFunctionReturn(kSuccess);
}

} // namespace

int main(int argc, char **argv) { return RunDriver(argc, argv, "slant-reactor", kHelp, Run); }
