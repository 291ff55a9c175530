#include "mesh.hpp"

#include <cmath>

namespace {

// Rounding in the quotient must not add a cell.
double CellsAcross(double width, double cell_size) { return std::max(1.0, std::ceil(width / cell_size * (1 - 1e-12))); }

Mesh::Axis Divide(const Reals &widths, double cell_size) {
  Mesh::Axis axis;
  for (std::size_t region = 0; region < widths.size(); ++region) {
    const double cells = CellsAcross(widths[region], cell_size);
    axis.region.insert(axis.region.end(), std::size_t(cells), int(region));
    axis.width.insert(axis.width.end(), std::size_t(cells), widths[region] / cells);
  }
  return axis;
}

double CountCoreCells(const Deck &deck, const CellSize &cell_size) {
  const auto across = [&](int axis, int region) { return CellsAcross(deck.widths[axis][region], cell_size[axis]); };
  double cells = 0;
  for (int z = 0; z < deck.count(2); ++z)
    for (int y = 0; y < deck.count(1); ++y)
      for (int x = 0; x < deck.count(0); ++x)
        if (deck.region(x, y, z) != Deck::kOutside) cells += across(0, x) * across(1, y) * across(2, z);
  return cells;
}

// The current through a face is the difference in flux over two resistances in series: the half cell, and then the
// neighbour's half cell or the boundary's 1 / gamma.
std::array<PetscScalar, Star::kSize> RowOf(const Mesh &mesh, int group, const Star &star) {
  const Deck &deck = *mesh.deck;
  std::array<PetscScalar, Star::kSize> row{};
  const int material = mesh.MaterialAt(star.at);
  if (material == Deck::kOutside) {
    row[Star::kCentre] = 1;
    return row;
  }
  const auto resistance = [&](int m, double width) { return width / (2 * deck.materials[m].diffusion[group]); };
  const auto width_at = [&](int axis, const Triple &at) { return mesh.axes[axis].width[at[axis]]; };
  row[Star::kCentre] = deck.materials[material].removal[group] * mesh.VolumeAt(star.at);
  for (int axis = 0; axis < deck.dim; ++axis) {
    const double area = width_at((axis + 1) % 3, star.at) * width_at((axis + 2) % 3, star.at);
    const double own = resistance(material, width_at(axis, star.at));
    for (int side = 0; side < 2; ++side) {
      const int slot = Star::Slot(axis, side);
      Triple next = star.at;
      next[axis] += side ? 1 : -1;
      const bool in_box = star.index[slot] >= 0;
      if (const int other = in_box ? mesh.MaterialAt(next) : Deck::kOutside; other != Deck::kOutside) {
        row[slot] = -area / (own + resistance(other, width_at(axis, next)));
        row[Star::kCentre] -= row[slot];
      } else if (const double gamma = (in_box ? deck.outside : deck.sides[axis][side])[group]; gamma > 0) {
        row[Star::kCentre] += area / (own + 1 / gamma);
      }
    }
  }
  return row;
}

} // namespace

double CountCells(const Deck &deck, const CellSize &cell_size) {
  double cells = 1;
  for (int axis = 0; axis < 3; ++axis) {
    double along = 0;
    for (const double width : deck.widths[axis]) along += CellsAcross(width, cell_size[axis]);
    cells *= along;
  }
  return cells;
}

PetscErrorCode CreateMesh(const Deck &deck, const CellSize &cell_size, const StorageTypes &types, Mesh *mesh) {
  Triple size;

  PetscFunctionBeginUser;
  mesh->deck = &deck;
  mesh->core_cells = CountCoreCells(deck, cell_size);
  for (int axis = 0; axis < 3; ++axis) {
    mesh->axes[axis] = Divide(deck.widths[axis], cell_size[axis]);
    size[axis] = PetscInt(mesh->axes[axis].width.size());
  }
  PetscCall(CreateGrid(deck.dim, size, DM_BOUNDARY_NONE, types, mesh->da.address()));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode SetCellValues(const Mesh &mesh, const std::function<double(const Triple &)> &value_at, Vec x) {
  PetscScalar *values;

  PetscFunctionBeginUser;
  PetscCall(VecGetArrayWrite(x, &values));
  PetscCall(ForEachStarConcurrently(mesh.da, [&](const Star &star) { values[star.local] = value_at(star.at); }));
  PetscCall(VecRestoreArrayWrite(x, &values));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CreateGroupMatrix(const Mesh &mesh, int group, StarMatrix *A) {
  using Values = std::array<PetscScalar, Star::kSize>;
  const auto fill = [&, values = Values{}, next = Triple{-1, -1, -1}](const Star &star, PetscInt, Row &row) mutable {
    if (star.at != next || !mesh.axes[0].RepeatsPrevious(star.at[0])) values = RowOf(mesh, group, star);
    row.Add(star, values);
    next = {star.at[0] + 1, star.at[1], star.at[2]};
  };

  PetscFunctionBeginUser;
  PetscCall(A->Assemble(mesh.da, 1, fill));
  PetscCall(MatSetOption(*A, MAT_SPD, PETSC_TRUE));
  PetscFunctionReturn(kSuccess);
}
