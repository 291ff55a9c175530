#include "differences.hpp"

#include "collocation.hpp"

namespace {

struct Stencil {
  double centre = 0;
  PerSide<double> neighbours{};
};

Stencil StencilOf(const Mesh &mesh, int group, const Triple &at) {
  const Coefficients of = CoefficientsOf(mesh, group, at);
  Stencil stencil{of.removal};
  for (int axis = 0; axis < mesh.deck->dim; ++axis)
    for (int side = 0; side < 2; ++side) {
      const auto [own, other] = of.faces[axis][side].ForLine(1);
      stencil.centre += own;
      stencil.neighbours[axis][side] -= other;
    }
  return stencil;
}

// Each cell has `block` rows, with all of its own columns and one of each neighbour's.
PetscErrorCode AllocateStencils(const Mesh &mesh, int block, CsrMatrix *A) {
  PetscFunctionBeginUser;
  PetscInt *const lengths = A->AllocateRows(mesh.cells * block);
  PetscCall(mesh.ForEachCellConcurrently([&](const Cell &cell) {
    PetscInt length = block;
    for (int axis = 0; axis < mesh.deck->dim; ++axis)
      length += mesh.HasNeighbour(cell.at, axis, 0) + mesh.HasNeighbour(cell.at, axis, 1);
    std::fill_n(lengths + cell.local * block, block, length);
  }));
  A->AllocateEntries();
  PetscFunctionReturn(kSuccess);
}

// Adds the columns on one side of the `diagonal`, in rising order.
void AddNeighbours(const Mesh &mesh, const Triple &at, const Stencil &stencil, int side, PetscInt diagonal, int block,
                   Row &row) {
  for (int step = 0; step < 3; ++step)
    if (const int axis = side ? step : 2 - step; mesh.HasNeighbour(at, axis, side))
      row.Add(diagonal + (side ? block : -block) * mesh.Stride(axis), stencil.neighbours[axis][side]);
}

} // namespace

PetscErrorCode CreateGroupMatrix(const Mesh &mesh, int group, MatType type, CsrMatrix *A) {
  const auto fill = [&, stencil = Stencil{}, next = PetscInt(-1)](const Cell &cell) mutable {
    if (cell.local != next || !mesh.axes[0].RepeatsPrevious(cell.at[0])) stencil = StencilOf(mesh, group, cell.at);
    next = cell.local + 1;
    Row row = A->row(cell.local);
    AddNeighbours(mesh, cell.at, stencil, 0, mesh.first + cell.local, 1, row);
    row.Add(mesh.first + cell.local, stencil.centre);
    AddNeighbours(mesh, cell.at, stencil, 1, mesh.first + cell.local, 1, row);
  };

  PetscFunctionBeginUser;
  PetscCall(AllocateStencils(mesh, 1, A));
  PetscCall(mesh.ForEachCellConcurrently(fill));
  PetscCall(A->CreateMatrix(type, 1));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CreateCoupledMatrix(const Mesh &mesh, double shift, MatType type, CsrMatrix *A) {
  const int groups = mesh.deck->groups;

  PetscFunctionBeginUser;
  PetscCall(AllocateStencils(mesh, groups, A));
  mesh.ForEachCell([&](const Cell &cell) {
    const int m = mesh.MaterialAt(cell.at);
    const double volume = m == Deck::kOutside ? 0 : mesh.VolumeAt(cell.at);
    const Material &material = mesh.deck->materials[std::max(0, m)];
    const PetscInt first = (mesh.first + cell.local) * groups;
    for (int g = 0; g < groups; ++g) {
      const Stencil stencil = StencilOf(mesh, g, cell.at);
      Row row = A->row(cell.local * groups + g);
      AddNeighbours(mesh, cell.at, stencil, 0, first + g, groups, row);
      for (int from = 0; from < groups; ++from) {
        const double gain = material.scattering[from][g] + material.chi[g] * material.nu_fission[from] / shift;
        row.Add(first + from, (from == g ? stencil.centre : 0) - volume * gain);
      }
      AddNeighbours(mesh, cell.at, stencil, 1, first + g, groups, row);
    }
  });
  PetscCall(A->CreateMatrix(type, groups));
  PetscFunctionReturn(kSuccess);
}
