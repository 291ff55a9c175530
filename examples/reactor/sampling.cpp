#include "sampling.hpp"

#include <numeric>

namespace {

// The cells that one node reaches along an axis, and what each of its polynomials adds to their means.
struct Overlap {
  PetscInt first = 0;
  std::vector<Basis::Values> shares;
};

std::vector<Overlap> FindOverlaps(const Axis &nodes, const Axis &cells) {
  constexpr double kRounding = 1e-9; // of a cell's width
  const Reals node_faces = nodes.Faces(), cell_faces = cells.Faces();
  std::vector<Overlap> overlaps(nodes.count());
  for (PetscInt node = 0, cell = 0; node < nodes.count() && cell < cells.count();) {
    const double from = std::max(node_faces[node], cell_faces[cell]),
                 to = std::min(node_faces[node + 1], cell_faces[cell + 1]);
    if (nodes.region[node] == cells.region[cell] && to - from > kRounding * cells.width[cell]) {
      const double width = nodes.width[node];
      Overlap &overlap = overlaps[node];
      if (overlap.shares.empty()) overlap.first = cell;
      overlap.shares.push_back(LegendreIntegrals((from - node_faces[node]) / width, (to - node_faces[node]) / width));
      for (double &share : overlap.shares.back()) share *= width / cells.width[cell];
    }
    ++(node_faces[node + 1] < cell_faces[cell + 1] ? node : cell);
  }
  return overlaps;
}

// Leaves the moments of all cells on the first rank.
PetscErrorCode GatherMoments(const Solution &solution, const GroupWeights &weights, Vec *whole) {
  const Mesh &mesh = solution.mesh;
  OwnedVec own;
  Owned<VecScatter, VecScatterDestroy> scatter;
  const PetscScalar *flux;
  PetscScalar *moments;

  PetscFunctionBeginUser;
  PetscCall(VecCreateMPI(PETSC_COMM_WORLD, mesh.rows(), PETSC_DETERMINE, own.address()));
  PetscCall(VecZeroEntries(own));
  PetscCall(VecGetArrayRead(solution.flux, &flux));
  PetscCall(VecGetArray(own, &moments));
  mesh.ForEachCell([&](const Cell &cell) {
    if (const int m = mesh.MaterialAt(cell.at); m != Deck::kOutside)
      WeighGroups(mesh, flux, cell.local, weights(mesh.deck->materials[m]), moments + cell.local * mesh.basis.size());
  });
  PetscCall(VecRestoreArray(own, &moments));
  PetscCall(VecRestoreArrayRead(solution.flux, &flux));
  PetscCall(VecScatterCreateToZero(own, scatter.address(), whole));
  PetscCall(VecScatterBegin(scatter, own, *whole, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterEnd(scatter, own, *whole, INSERT_VALUES, SCATTER_FORWARD));
  PetscFunctionReturn(kSuccess);
}

Reals Sample(const Mesh &mesh, const PetscScalar *moments, const Axes &cells) {
  std::array<std::vector<Overlap>, 3> overlaps;
  for (int axis = 0; axis < 3; ++axis) overlaps[axis] = FindOverlaps(mesh.axes[axis], cells[axis]);
  const std::size_t nx = cells[0].width.size(), ny = cells[1].width.size();
  Reals means(nx * ny * cells[2].width.size()), parts;
  for (const Overlap &z : overlaps[2])
    for (const Overlap &y : overlaps[1])
      for (const Overlap &x : overlaps[0]) {
        mesh.basis.Expand(moments, {&x.shares, &y.shares, &z.shares}, &parts);
        moments += mesh.basis.size();
        auto part = parts.begin();
        for (std::size_t k = 0; k < z.shares.size(); ++k)
          for (std::size_t j = 0; j < y.shares.size(); ++j)
            for (std::size_t i = 0; i < x.shares.size(); ++i)
              means[x.first + i + nx * (y.first + j + ny * (z.first + k))] += *part++;
      }
  return means;
}

} // namespace

PetscErrorCode SampleField(const Solution &solution, const GroupWeights &weights, const Axes &cells, Reals *values) {
  OwnedVec whole;
  const PetscScalar *moments;
  PetscInt length;

  PetscFunctionBeginUser;
  PetscCall(GatherMoments(solution, weights, whole.address()));
  PetscCall(VecGetLocalSize(whole, &length));
  PetscCall(VecGetArrayRead(whole, &moments));
  if (length > 0) *values = Sample(solution.mesh, moments, cells);
  PetscCall(VecRestoreArrayRead(whole, &moments));
  PetscFunctionReturn(kSuccess);
}

Powers SampleProfile(const Mesh &mesh, const Tally &tally, const Axis &cells) {
  const std::vector<Overlap> overlaps = FindOverlaps(mesh.axes[2], cells);
  Reals means(cells.count());
  for (std::size_t node = 0; node < overlaps.size(); ++node)
    for (std::size_t k = 0; k < overlaps[node].shares.size(); ++k) {
      const Basis::Values &shares = overlaps[node].shares[k];
      means[overlaps[node].first + k] +=
          std::inner_product(shares.begin(), shares.end(), tally.planes[node].begin(), 0.0);
    }
  Powers powers(means.size());
  for (std::size_t cell = 0; cell < means.size(); ++cell)
    if (tally.layers[cells.region[cell]]) powers[cell] = std::max(0.0, means[cell]);
  return powers;
}
