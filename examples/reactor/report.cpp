#include "report.hpp"

#include "memory.hpp"
#include "output.hpp"
#include "paths.hpp"
#include "sampling.hpp"
#include "vtk.hpp"

#include <iomanip>
#include <sstream>

namespace {

// A line for each `columns` entries, the last of them first, as a map's first line is its north.
std::string Tabulate(const Powers &powers, std::size_t columns, const char *separator, const char *none) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(4);
  for (std::size_t end = powers.size(); end > 0; end -= columns)
    for (std::size_t i = end - columns; i < end; ++i) {
      if (powers[i]) text << *powers[i];
      else text << none;
      text << (i + 1 == end ? "\n" : separator);
    }
  return text.str();
}

PetscErrorCode PrintTable(const char *heading, const Powers &powers, std::size_t columns) {
  return PetscPrintf(PETSC_COMM_WORLD, "%s\n%s", heading, Tabulate(powers, columns, " ", "     .").c_str());
}

// One group's flux or adjoint, as the outputs name and scale it.
struct GroupField {
  std::string name;
  const Result *result;
  int group; // in the result's deck
};

std::vector<GroupField> ListGroupFields(const Result &result, const Result *adjoint) {
  const int groups = result.solution.mesh.deck->groups;
  std::vector<GroupField> fields;
  fields.reserve(2 * std::size_t(groups));
  for (int g = 0; g < groups; ++g) fields.push_back({"flux_" + std::to_string(g + 1), &result, g});
  for (int g = 0; adjoint && g < groups; ++g)
    fields.push_back({"adjoint_" + std::to_string(g + 1), adjoint, groups - 1 - g});
  return fields;
}

void WriteProfile(std::ostream &file, const Result &result, const Axis &cells) {
  const Powers powers = SampleProfile(result.solution.mesh, result.tally, cells);
  const Reals faces = cells.Faces();
  file << "z_bottom,z_top,power\n";
  for (std::size_t z = 0; z < powers.size(); ++z)
    file << faces[z] << ',' << faces[z + 1] << ',' << Tabulate({powers[z]}, 1, "", "");
}

void WriteRegionFluxes(std::ostream &file, const Deck &deck, const std::vector<GroupField> &fields) {
  file << "layer,row,column";
  for (const GroupField &field : fields) file << ',' << field.name;
  file << '\n';
  deck.ForEachRegion([&](int x, int row, int z, int) {
    const std::size_t region = deck.RegionIndex(x, deck.count(1) - 1 - row, z);
    if (deck.regions[region] == Deck::kOutside) return;
    file << z + 1 << ',' << row + 1 << ',' << x + 1;
    for (const auto &[name, result, group] : fields)
      file << ',' << result->scale() * result->tally.region_fluxes[region * deck.groups + group];
    file << '\n';
  });
}

Reals NumberMaterials(const Deck &deck, const Axes &cells) {
  Reals numbers;
  for (const int z : cells[2].region)
    for (const int y : cells[1].region)
      for (const int x : cells[0].region) numbers.push_back(deck.regions[deck.RegionIndex(x, y, z)] + 1);
  return numbers;
}

PetscErrorCode WriteFields(const std::string &path, const Axes &cells, const Result &result,
                           const std::vector<GroupField> &fields) {
  const Deck &deck = *result.solution.mesh.deck;
  VtkGrid grid{VtkGrid::Values::InCells, {{{0}, {0}, {0}}}};
  std::vector<VtkArray> arrays{{"power", {}}, {"material", {}}};
  const auto power_of = [](const Material &material) -> const Reals & { return material.power; };

  PetscFunctionBeginUser;
  for (int axis = 0; axis < deck.dim; ++axis) grid.coordinates[axis] = cells[axis].Faces();
  PetscCall(SampleField(result.solution, power_of, cells, &arrays[0].values));
  for (double &power : arrays[0].values) power = power > 0 ? power / result.tally.mean_power : 0;
  PetscCall(OnFirstRank(path, [&] { arrays[1].values = NumberMaterials(deck, cells); }));
  for (const GroupField &field : fields) {
    Reals weights(deck.groups);
    weights[field.group] = field.result->scale();
    arrays.push_back({field.name, {}});
    PetscCall(SampleField(
        field.result->solution, [&](const Material &) -> const Reals & { return weights; }, cells,
        &arrays.back().values));
  }
  PetscCall(WriteVtk(path, grid, arrays));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode OutputPaths::SetFromOptions() {
  PetscFunctionBeginUser;
  PetscCall(GetOutputPath("-power_csv", {}, &power_csv));
  PetscCall(GetOutputPath("-axial_csv", {}, &axial_csv));
  PetscCall(GetOutputPath("-flux_csv", {}, &flux_csv));
  PetscCall(GetOutputPath("-output", {".vtr"}, &vtk));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CheckOutputs(const OutputPaths &paths, const Deck &deck, const CellSize &size, bool has_adjoint) {
  const auto require = [](const std::string &path, double bytes) {
    return OnFirstRank(path, [&] { RequireMemory("its grid", bytes); });
  };
  constexpr double kBytesOfPlane = sizeof(Basis::Values) + 8 * sizeof(double);
  const double fields = 2 + deck.groups * (has_adjoint ? 2 : 1);

  PetscFunctionBeginUser;
  PetscCheck(paths.axial_csv.empty() || deck.dim == 3, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-axial_csv needs a core with layers, and %s has one map", deck.path.c_str());
  if (!paths.axial_csv.empty()) PetscCall(require(paths.axial_csv, CountCellsAlong(deck, 2, size[2]) * kBytesOfPlane));
  if (!paths.vtk.empty()) PetscCall(require(paths.vtk, CountCells(deck, size) * fields * sizeof(double)));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode PrintMesh(const Mesh &mesh) {
  const int order = mesh.basis.order();
  std::string text = order > 1 ? "nodes " : "cells ";
  for (int axis = 0; axis < mesh.deck->dim; ++axis)
    text += (axis > 0 ? " x " : "") + std::to_string(mesh.axes[axis].count());
  if (order > 1) text += "\norder " + std::to_string(order);
  return PetscPrintf(PETSC_COMM_WORLD, "%s\ngroups %d\nunknowns %.0f\n", text.c_str(), mesh.deck->groups,
                     mesh.CountUnknowns());
}

PetscErrorCode PrintErrors(const Errors &errors, const Solution &solution) {
  const Deck &deck = *solution.mesh.deck;
  const bool is_mode = solution.problem == Problem::Mode;

  PetscFunctionBeginUser;
  if (is_mode) PetscCall(PetscPrintf(PETSC_COMM_WORLD, "estimated_k_error %.1f pcm\n", 1e5 * errors.k));
  else PetscCall(PetscPrintf(PETSC_COMM_WORLD, "estimated_flux_error %.2f %%\n", 100 * errors.flux));
  if (is_mode ? !deck.has_source() : deck.has_fuel()) // these are the powers that are reported
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "estimated_power_error %.2f %%\n", 100 * errors.power));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode PrintPowers(const Result &result) {
  const Deck &deck = *result.solution.mesh.deck;
  const Tally &tally = result.tally;

  PetscFunctionBeginUser;
  PetscCall(PrintTable("assembly powers", tally.assemblies, deck.count(0)));
  if (deck.dim == 3) PetscCall(PrintTable("layer powers, from the bottom", tally.layers, tally.layers.size()));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "assembly_peaking %.4f\n", Highest(tally.assemblies)));
  if (deck.dim == 3) PetscCall(PetscPrintf(PETSC_COMM_WORLD, "axial_peaking %.4f\n", tally.axial_peak));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "local_peaking %.4f\n", tally.local_peak));
  if (result.solution.problem == Problem::Source)
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "total_power %.6g\n", tally.total_power));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode PrintImportances(const Result &adjoint) {
  PetscFunctionBeginUser;
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "k_adjoint %.6f\n", adjoint.solution.k));
  PetscCall(PrintTable("assembly importances", adjoint.tally.assemblies, adjoint.solution.mesh.deck->count(0)));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode WriteOutputs(const OutputPaths &paths, const CellSize &size, const Result &result,
                            const Result *adjoint) {
  const Deck &deck = *result.solution.mesh.deck;
  const std::vector<GroupField> fields = ListGroupFields(result, adjoint);

  PetscFunctionBeginUser;
  if (!paths.power_csv.empty())
    PetscCall(WriteFile(paths.power_csv, [&](std::ostream &file) {
      file << Tabulate(result.tally.assemblies, deck.count(0), ",", "");
    }));
  if (!paths.axial_csv.empty())
    PetscCall(WriteFile(paths.axial_csv,
                        [&](std::ostream &file) { WriteProfile(file, result, DivideAxis(deck, 2, size[2])); }));
  if (!paths.flux_csv.empty())
    PetscCall(WriteFile(paths.flux_csv, [&](std::ostream &file) { WriteRegionFluxes(file, deck, fields); }));
  if (!paths.vtk.empty()) PetscCall(WriteFields(paths.vtk, DivideEvenly(deck, size), result, fields));
  PetscFunctionReturn(kSuccess);
}
