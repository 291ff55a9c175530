#include "power.hpp"

#include "vtk.hpp"

#include <iomanip>
#include <numeric>
#include <sstream>

namespace {

// The power that each assembly makes, with x running fastest.
PetscErrorCode IntegratePower(const Mesh &mesh, const Multigroup &system, Vec flux, Reals *sums) {
  OwnedVec power;
  const PetscScalar *values;

  PetscFunctionBeginUser;
  sums->assign(mesh.deck->count(0) * mesh.deck->count(1), 0);
  PetscCall(DMCreateGlobalVector(mesh.da, power.address()));
  PetscCall(ExtractPower(system, flux, power));
  PetscCall(VecPointwiseMult(power, power, system.volume));
  PetscCall(VecGetArrayRead(power, &values));
  PetscCall(ForEachStar(mesh.da, [&](const Star &star) {
    (*sums)[mesh.axes[0].region[star.at[0]] + mesh.deck->count(0) * mesh.axes[1].region[star.at[1]]] +=
        values[star.local];
  }));
  PetscCall(VecRestoreArrayRead(power, &values));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, sums->data(), int(sums->size()), MPI_DOUBLE, MPI_SUM, PETSC_COMM_WORLD));
  PetscFunctionReturn(kSuccess);
}

double FuelVolume(const Deck &deck, int x, int y) {
  double height = 0;
  for (int z = 0; z < deck.count(2); ++z)
    if (const int m = deck.region(x, y, z); m != Deck::kOutside && deck.materials[m].is_fuel())
      height += deck.widths[2][z];
  return deck.widths[0][x] * deck.widths[1][y] * height;
}

} // namespace

PetscErrorCode NormalisePower(const Mesh &mesh, const Multigroup &system, Vec flux, PowerMap *map) {
  const Deck &deck = *mesh.deck;
  Reals sums;
  double fuel = 0;

  PetscFunctionBeginUser;
  PetscCall(IntegratePower(mesh, system, flux, &sums));
  for (int y = 0; y < deck.count(1); ++y)
    for (int x = 0; x < deck.count(0); ++x) fuel += FuelVolume(deck, x, y);
  const double scale = fuel / std::accumulate(sums.begin(), sums.end(), 0.0);
  PetscCall(VecScale(flux, scale));
  map->clear();
  for (int y = deck.count(1) - 1; y >= 0; --y) {
    auto &row = map->emplace_back(deck.count(0));
    for (int x = 0; x < deck.count(0); ++x)
      if (const double volume = FuelVolume(deck, x, y); volume > 0)
        row[x] = std::max(0.0, scale * sums[x + deck.count(0) * y] / volume);
  }
  PetscFunctionReturn(kSuccess);
}

std::string Tabulate(const PowerMap &map, const char *separator, const char *none) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(4);
  for (const auto &row : map)
    for (const std::optional<double> &power : row) {
      if (power) text << *power;
      else text << none;
      text << (&power == &row.back() ? "\n" : separator);
    }
  return text.str();
}

PetscErrorCode WriteFields(const Mesh &mesh, const Multigroup &system, Vec flux, const std::string &path) {
  VtkGrid grid{VtkGrid::Values::InCells, {{{0}, {0}, {0}}}};
  for (int axis = 0; axis < mesh.deck->dim; ++axis)
    std::partial_sum(mesh.axes[axis].width.begin(), mesh.axes[axis].width.end(),
                     std::back_inserter(grid.coordinates[axis]));
  const auto material_at = [&](const Triple &at) { return mesh.MaterialAt(at) + 1; };
  std::vector<VtkField> fields{{"power", [&](Vec values) { return ExtractPower(system, flux, values); }},
                               {"material", [&](Vec values) { return SetCellValues(mesh, material_at, values); }}};
  for (int g = 0; g < system.groups; ++g)
    fields.push_back(
        {"flux_" + std::to_string(g + 1), [&, g](Vec values) { return ExtractGroup(system, g, flux, values); }});
  return WriteVtk(path, mesh.da, grid, fields);
}
