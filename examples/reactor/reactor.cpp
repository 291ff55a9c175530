// slant-reactor: the multiplication factor and power map of a reactor core, by multigroup diffusion.
#include "eigensolver.hpp"
#include "memory.hpp"
#include "output.hpp"
#include "paths.hpp"
#include "power.hpp"
#include "solver.hpp"
#include "text.hpp"

#include <cmath>
#include <limits>

namespace {

constexpr char kHelp[] = "Finds a reactor core's k-eff and power map by multigroup diffusion.\n"
                         "  slant-reactor -deck FILE.toml -cell_size CM\n"
                         "  -power_csv FILE   where to write the assembly power map\n"
                         "  -output FILE.vtr  where to write the fields, for ParaView\n"
                         "-ksp_* and -pc_* options go to every group's solver.\n";

struct Paths {
  std::string deck, csv, vtk;
};

PetscErrorCode ReadPaths(Paths *paths) {
  PetscFunctionBeginUser;
  PetscCall(GetInputPath("-deck", "the deck", &paths->deck));
  PetscCall(GetOutputPath("-power_csv", {}, &paths->csv));
  PetscCall(GetOutputPath("-output", {".vtr"}, &paths->vtk));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ReadCellSize(PetscReal *radial, PetscReal *axial) {
  PetscFunctionBeginUser;
  *radial = 2;
  PetscOptionsBegin(PETSC_COMM_WORLD, nullptr, "Mesh", nullptr);
  PetscCall(PetscOptionsReal("-cell_size", "The widest that a cell may be, in cm", nullptr, *radial, radial, nullptr));
  *axial = *radial;
  PetscCall(PetscOptionsReal("-cell_height", "The tallest, if that differs", nullptr, *axial, axial, nullptr));
  PetscOptionsEnd();
  for (const auto &[option, size] : {std::pair{"-cell_size", *radial}, {"-cell_height", *axial}})
    PetscCheck(size > 0 && std::isfinite(size), PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "%s must be positive, not %g",
               option, double(size));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CheckSize(const Deck &deck, const CellSize &size, const StorageTypes &types) {
  constexpr double kGroupVectors = 5, kCellVectors = 8; // CG and its preconditioner; the mesh and work space
  const double cells = CountCells(deck, size), unknowns = cells * deck.groups, stencil = 2 * deck.dim + 1;
  std::array<char, 64> mesh{};

  PetscFunctionBeginUser;
  PetscCall(PetscSNPrintf(mesh.data(), mesh.size(), ": a mesh of %.3g cells", cells));
  PetscCall(CheckFits(deck.path + mesh.data(),
                      {unknowns * stencil, unknowns * (CountEigenVectors(deck) + kGroupVectors) + cells * kCellVectors,
                       std::max(unknowns, cells * stencil)},
                      types.vec.c_str()));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Describe(const Mesh &mesh, const Multigroup &system) {
  std::string cells;

  PetscFunctionBeginUser;
  if (!mesh.deck->title.empty())
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "title %s\n", Printable(mesh.deck->title).c_str()));
  for (int axis = 0; axis < mesh.deck->dim; ++axis)
    cells += (axis > 0 ? " x " : "") + std::to_string(mesh.axes[axis].width.size());
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "cells %s\ngroups %d\nunknowns %.0f\n", cells.c_str(), system.groups,
                        mesh.core_cells * system.groups));
  PetscCall(DescribeSolver("for each group", system.solvers.front()));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Report(const Paths &paths, const Mesh &mesh, const Multigroup &system, const Mode &mode) {
  PowerMap map;

  PetscFunctionBeginUser;
  PetscCall(NormalisePower(mesh, system, mode.flux, &map));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "k_eff %.6f\nassembly powers\n%s", double(mode.k),
                        Tabulate(map, " ", "     .").c_str()));
  if (!paths.csv.empty()) PetscCall(WriteFile(paths.csv, [&](std::ostream &file) { file << Tabulate(map, ",", ""); }));
  if (!paths.vtk.empty()) PetscCall(WriteFields(mesh, system, mode.flux, paths.vtk));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "eigen_iterations %" PetscInt_FMT "\nlinear_iterations %" PetscInt64_FMT "\n",
                        mode.iterations, system.iterations));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Run() {
  const double start = MPI_Wtime();
  Paths paths;
  PetscReal width, height;
  EigenSettings settings;
  StorageTypes types;
  PetscLogStage stage;
  Deck deck;
  Mesh mesh;
  Multigroup system;
  Mode mode;

  PetscFunctionBeginUser;
  PetscCall(SetDefaultOptions(
      {{"-ksp_type", KSPCG}, {"-pc_type", PCLUSGS}, {"-pc_lusgs_omega", "1.5"}, {"-ksp_rtol", "0.1"}}));
  PetscCall(ReadPaths(&paths));
  PetscCall(ReadCellSize(&width, &height));
  PetscCall(settings.SetFromOptions());
  PetscCall(GetStorageTypes(MATDIAADAPTIVE, &types));
  PetscCall(RefuseForeignOptions());
  if (WantsHelp() && paths.deck.empty()) PetscFunctionReturn(kSuccess);
  PetscCheck(!paths.deck.empty(), PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "name a core with -deck FILE.toml; -help lists the options");

  PetscCall(ReadDeck(paths.deck, &deck));
  const CellSize cell_size{width, width, deck.dim == 3 ? height : std::numeric_limits<double>::infinity()};
  PetscCall(CheckSize(deck, cell_size, types));
  PetscCall(CreateMesh(deck, cell_size, types, &mesh));
  PetscCall(CreateMultigroup(mesh, &system));
  PetscCall(Describe(mesh, system));

  const double ready = MPI_Wtime();
  PetscCall(PetscLogStageRegister("Iterations", &stage));
  PetscCall(PetscLogStagePush(stage));
  const PetscErrorCode outcome = FindFundamentalMode(system, settings, &mode);
  PetscCall(PetscLogStagePop());
  PetscCall(outcome);
  const double solved = MPI_Wtime();
  PetscCall(Report(paths, mesh, system, mode));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "setup_time %.3f s\nsolve_time %.3f s\ntotal_time %.3f s\n", ready - start,
                        solved - ready, MPI_Wtime() - start));
  PetscFunctionReturn(kSuccess);
}

} // namespace

int main(int argc, char **argv) { return RunDriver(argc, argv, "slant-reactor", kHelp, Run); }
