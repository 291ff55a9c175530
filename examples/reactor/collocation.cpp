#include "collocation.hpp"

namespace {

Face FaceOf(const Mesh &mesh, int group, const Triple &at, const Material &material, int axis, int side) {
  const Deck &deck = *mesh.deck;
  Triple next = at;
  next[axis] += side ? 1 : -1;
  const bool in_box = mesh.HasNeighbour(at, axis, side);
  const bool ends_region = !in_box || mesh.axes[axis].region[next[axis]] != mesh.axes[axis].region[at[axis]];
  const auto factor = [&](const Material &of, int on_side) {
    return ends_region ? of.discontinuity[axis][on_side][group] : 1;
  };
  const double area = mesh.WidthAt((axis + 1) % 3, at) * mesh.WidthAt((axis + 2) % 3, at);
  const double own = factor(material, side), resistance = own * mesh.WidthAt(axis, at) / material.diffusion[group];
  if (const int m = in_box ? mesh.MaterialAt(next) : Deck::kOutside; m != Deck::kOutside) {
    const Material &neighbour = deck.materials[m];
    const double other = factor(neighbour, 1 - side);
    // In the transpose, the neighbour's entry is the one that this cell has in the neighbour's equations.
    return {{area * own, area * (deck.is_adjoint ? own : other)},
            resistance + other * mesh.WidthAt(axis, next) / neighbour.diffusion[group]};
  }
  const double gamma = (in_box ? deck.outside : deck.sides[axis][side])[group];
  return gamma > 0 ? Face{{area * own, 0}, resistance, 1 / gamma} : Face{};
}

} // namespace

Coefficients CoefficientsOf(const Mesh &mesh, int group, const Triple &at) {
  Coefficients of;
  const int m = mesh.MaterialAt(at);
  if (m == Deck::kOutside) return of;
  const Material &material = mesh.deck->materials[m];
  const double volume = mesh.VolumeAt(at);
  of.removal = material.removal[group] * volume;
  for (int axis = 0; axis < mesh.deck->dim; ++axis) {
    const double width = mesh.WidthAt(axis, at);
    of.stiffness[axis] = material.diffusion[group] * volume / (width * width);
    for (int side = 0; side < 2; ++side) of.faces[axis][side] = FaceOf(mesh, group, at, material, axis, side);
  }
  return of;
}
