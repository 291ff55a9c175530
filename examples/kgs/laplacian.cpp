#include "laplacian.hpp"

#include <map>

namespace {

// By the order and the distance. Fornberg, Math. Comp. 51(184), 1988, tabulates them.
constexpr PetscReal kWeights[4][5] = {{-2, 1},
                                      {-5. / 2, 4. / 3, -1. / 12},
                                      {-49. / 18, 3. / 2, -3. / 20, 1. / 90},
                                      {-205. / 72, 8. / 5, -1. / 5, 8. / 315, -1. / 560}};

PetscInt Modulo(PetscInt64 value, PetscInt64 period) { return PetscInt((value % period + period) % period); }

} // namespace

Laplacian::Laplacian(const State &state) : state_(state) {
  const Box &box = state.partition.box();
  for (int axis = 0; axis < 3; ++axis)
    for (PetscInt place = 0; place < box.size[axis]; ++place)
      differences_[axis].push_back(
          axis < state.settings.dim ? DifferenceAt(state.settings, axis, box.first[axis] + place) : Difference{});
}

Laplacian::Difference Laplacian::DifferenceAt(const Settings &s, int axis, PetscInt coordinate) {
  const PetscInt reach = s.order / 2, n = s.n[axis];
  std::map<PetscInt, PetscReal> terms;
  for (PetscInt offset = -reach; offset <= reach; ++offset) {
    const PetscReal weight = kWeights[reach - 1][std::abs(offset)] / PetscSqr(s.h[axis]);
    const PetscInt at = coordinate + offset; // the walls are at -1 and n, and the stencil reaches no second one
    if (s.periodic) terms[Modulo(at, n)] += weight;
    else if (at < -1) terms[-2 - at] -= weight;
    else if (at > n) terms[n - (at - n)] -= weight;
    else if (at != -1 && at != n) terms[at] += weight;
  }
  Difference difference;
  for (const auto &[at, weight] : terms) {
    if (at == coordinate) difference.centre = weight;
    else (at < coordinate ? difference.below : difference.above).push_back({at, weight});
  }
  return difference;
}
