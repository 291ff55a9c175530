#include "refinement.hpp"

#include <cmath>
#include <numeric>

namespace {

// [axis][2 * cell + side]
using Indicators = std::array<Reals, 3>;

// The squares of what the two highest degrees add to the flux on each face of the axis. Short lines are left out: what
// they lack is resolution along another axis.
std::array<double, 2> SquaredTails(const Basis &basis, int axis, const PetscScalar *moments) {
  std::array<double, 2> squares{};
  for (int m = 0; m < basis.size(); ++m) {
    const std::vector<int> &line = basis.line(m, axis);
    const int top = int(line.size()) - 1;
    if (m != line.back() || top < basis.order() - 3) continue;
    const double last = std::sqrt(2 * top + 1) * moments[m], before = std::sqrt(2 * top - 1) * moments[line[top - 1]];
    squares[0] += (last - before) * (last - before);
    squares[1] += (last + before) * (last + before);
  }
  return squares;
}

// A tail's leakage energy, D area / h * tail^2, is divided by the node's flux. Groups and places with few neutrons then
// count in proportion to those, and not to their square.
PetscErrorCode FindIndicators(const Solution &solution, Indicators *indicators) {
  const Mesh &mesh = solution.mesh;
  const Deck &deck = *mesh.deck;
  const PetscScalar *flux;

  PetscFunctionBeginUser;
  for (int axis = 0; axis < deck.dim; ++axis) (*indicators)[axis].resize(2 * mesh.axes[axis].width.size());
  PetscCall(VecGetArrayRead(solution.flux, &flux));
  mesh.ForEachCell([&](const Cell &cell) {
    const int material = mesh.MaterialAt(cell.at);
    for (int g = 0; material != Deck::kOutside && g < deck.groups; ++g) {
      const PetscScalar *const moments = flux + g * mesh.rows() + cell.local * mesh.basis.size();
      const double level = std::sqrt(std::inner_product(moments, moments + mesh.basis.size(), moments, 0.0));
      for (int axis = 0; level > 0 && axis < deck.dim; ++axis) {
        const double width = mesh.WidthAt(axis, cell.at);
        const double weight = deck.materials[material].diffusion[g] * mesh.VolumeAt(cell.at) / (width * width * level);
        const std::array<double, 2> squares = SquaredTails(mesh.basis, axis, moments);
        for (int side = 0; side < 2; ++side) (*indicators)[axis][2 * cell.at[axis] + side] += weight * squares[side];
      }
    }
  });
  PetscCall(VecRestoreArrayRead(solution.flux, &flux));
  for (Reals &along : *indicators)
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, along.data(), int(along.size()), MPI_DOUBLE, MPI_SUM, PETSC_COMM_WORLD));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode Refine(const Solution &solution, Axes *axes) {
  constexpr double kMarkedShare = 0.1; // of the largest indicator
  const Mesh &mesh = solution.mesh;
  Indicators indicators;
  double largest = 0;

  PetscFunctionBeginUser;
  PetscCall(FindIndicators(solution, &indicators));
  for (const Reals &along : indicators)
    for (const double indicator : along) largest = std::max(largest, indicator);
  *axes = mesh.axes;
  for (int axis = 0; axis < mesh.deck->dim; ++axis) {
    Axis finer;
    for (PetscInt cell = 0; cell < mesh.axes[axis].count(); ++cell) {
      const double width = mesh.axes[axis].width[cell];
      const auto cut = [&](int side) {
        return indicators[axis][2 * cell + side] > kMarkedShare * largest ? width / 4 : 0;
      };
      for (const double part : {cut(0), width - cut(0) - cut(1), cut(1)})
        if (part > 0) finer.Append(mesh.axes[axis].region[cell], part);
    }
    (*axes)[axis] = finer;
  }
  PetscFunctionReturn(kSuccess);
}
