#include "mesh.hpp"

#include <cmath>
#include <limits>
#include <numeric>

namespace {

// Rounding in the quotient must not add a cell.
double CellsAcross(double width, double cell_size) { return std::max(1.0, std::ceil(width / cell_size * (1 - 1e-12))); }

// The relative widths 1, 2, 4, ..., 4, 2, 1 that add up to at least `total`.
Reals Pyramid(double total) {
  Reals shares;
  while (Sum(shares) < total) {
    const std::size_t middle = shares.size() / 2;
    shares.insert(shares.begin() + std::ptrdiff_t(middle), std::ldexp(1, int(middle)));
  }
  return shares;
}

} // namespace

Reals Axis::Faces() const {
  Reals faces{0};
  std::partial_sum(width.begin(), width.end(), std::back_inserter(faces));
  return faces;
}

CellSize SizeOfCells(const Deck &deck, double width, double height) {
  return {width, width, deck.dim == 3 ? height : std::numeric_limits<double>::infinity()};
}

Axis DivideAxis(const Deck &deck, int axis, double size) {
  Axis divided;
  for (int region = 0; region < deck.count(axis); ++region) {
    const double width = deck.widths[axis][region], cells = CellsAcross(width, size);
    for (std::size_t cell = 0; cell < std::size_t(cells); ++cell) divided.Append(region, width / cells);
  }
  return divided;
}

Axes DivideEvenly(const Deck &deck, const CellSize &size) {
  return {DivideAxis(deck, 0, size[0]), DivideAxis(deck, 1, size[1]), DivideAxis(deck, 2, size[2])};
}

double CountCellsAlong(const Deck &deck, int axis, double size) {
  double cells = 0;
  for (const double width : deck.widths[axis]) cells += CellsAcross(width, size);
  return cells;
}

double CountCells(const Deck &deck, const CellSize &size) {
  return CountCellsAlong(deck, 0, size[0]) * CountCellsAlong(deck, 1, size[1]) * CountCellsAlong(deck, 2, size[2]);
}

Axes DivideGradually(const Deck &deck, double end_width) {
  const CellSize size = SizeOfCells(deck, end_width, end_width);
  Axes axes;
  for (int axis = 0; axis < 3; ++axis)
    for (int region = 0; region < deck.count(axis); ++region) {
      const double width = deck.widths[axis][region];
      const Reals shares = Pyramid(CellsAcross(width, size[axis]));
      const double sum = Sum(shares);
      for (const double share : shares) axes[axis].Append(region, width * (share / sum));
    }
  return axes;
}

double Mesh::CountUnknowns() const {
  const auto across = [&](int axis, int region) {
    const auto [from, to] = std::equal_range(axes[axis].region.begin(), axes[axis].region.end(), region);
    return double(to - from);
  };
  double count = 0;
  deck->ForEachRegion([&](int x, int y, int z, int material) {
    if (material != Deck::kOutside) count += across(0, x) * across(1, y) * across(2, z);
  });
  return count * basis.size() * deck->groups;
}

PetscErrorCode CreateMesh(const Deck &deck, const Axes &axes, int order, Mesh *mesh) {
  constexpr int kLeastPlanes = 4; // of a rank, for whole planes to share the work evenly enough
  PetscMPIInt rank, ranks;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  *mesh = {&deck, axes, Basis(deck.dim, order)};
  const PetscInt unit = axes[deck.dim - 1].count() >= kLeastPlanes * ranks ? mesh->Stride(deck.dim - 1) : 1;
  const PetscInt64 units = mesh->Stride(3) / unit;
  const auto first_of = [&](int owner) { return PetscInt((units * owner + ranks - 1) / ranks) * unit; };
  mesh->first = first_of(rank);
  mesh->cells = first_of(rank + 1) - mesh->first;
  PetscFunctionReturn(kSuccess);
}
