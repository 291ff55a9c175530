#include "basis.hpp"

#include <cmath>
#include <numeric>

namespace {

// P_0 to P_kMostOrder, by Bonnet's recurrence.
std::array<double, Basis::kMostOrder + 1> Unscaled(double place) {
  const double x = 2 * place - 1;
  std::array<double, Basis::kMostOrder + 1> P{1, x};
  for (int k = 1; k < Basis::kMostOrder; ++k) P[k + 1] = ((2 * k + 1) * x * P[k] - k * P[k - 1]) / (k + 1);
  return P;
}

} // namespace

Basis::Basis(int dim, int order) : order_(order) {
  for (int sum = 0; sum < order; ++sum)
    for (int z = 0; z <= (dim == 3 ? sum : 0); ++z)
      for (int y = 0; y <= sum - z; ++y) degrees_.push_back({sum - y - z, y, z});
  lines_.resize(degrees_.size());
  for (int moment = 0; moment < size(); ++moment)
    for (int other = 0; other < size(); ++other)
      for (int axis = 0; axis < 3; ++axis) {
        Degrees moved = degrees_[other];
        moved[axis] = degrees_[moment][axis];
        if (moved == degrees_[moment]) lines_[moment][axis].push_back(other);
      }
}

// One axis after the other, so that a point costs `order` products and not `size`.
void Basis::Expand(const double *moments, const std::array<const std::vector<Values> *, 3> &lattice,
                   Reals *values) const {
  const auto dot = [&](const Values &a, const Values &b) {
    return std::inner_product(a.begin(), a.begin() + order_, b.begin(), 0.0);
  };
  std::array<Values, kMostOrder> plane; // [degree along x][degree along y]
  Values row;
  values->clear();
  for (const Values &z : *lattice[2]) {
    std::fill_n(plane.begin(), order_, Values{});
    for (int m = 0; m < size(); ++m) plane[degrees_[m][0]][degrees_[m][1]] += moments[m] * z[degrees_[m][2]];
    for (const Values &y : *lattice[1]) {
      for (int k = 0; k < order_; ++k) row[k] = dot(plane[k], y);
      for (const Values &x : *lattice[0]) values->push_back(dot(row, x));
    }
  }
}

Basis::Values LegendreAt(double place) {
  const auto P = Unscaled(place);
  Basis::Values values;
  for (int k = 0; k < Basis::kMostOrder; ++k) values[k] = std::sqrt(2 * k + 1) * P[k];
  return values;
}

// (2k + 1) P_k is the derivative of P_k+1 - P_k-1.
Basis::Values LegendreIntegrals(double from, double to) {
  const auto low = Unscaled(from), high = Unscaled(to);
  Basis::Values integrals{to - from};
  for (int k = 1; k < Basis::kMostOrder; ++k)
    integrals[k] = (high[k + 1] - high[k - 1] - low[k + 1] + low[k - 1]) / (2 * std::sqrt(2 * k + 1));
  return integrals;
}
