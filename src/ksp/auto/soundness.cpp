#include "ksp/auto/soundness.hpp"

#include "core/reduce.hpp"
#include "sparse/rows.hpp"

#include <limits>

namespace slant::automatic {

Reference weigh_rows(const Executor &exec, Ranks &ranks, Count rows, const Real *size, const Scalar *b) {
  constexpr double kLeeway = 10;
  const auto own = sum_of(
      exec, rows, SLANT_LAMBDA(Count i) {
        const double plain = magnitude(b[i]), scaled = size && size[i] > 0 ? plain / size[i] : 0;
        return Totals<double, 2>{{plain * plain, scaled * scaled}};
      });
  const auto [plain, scaled] = ranks.totals(own[0], own[1]);
  return {{size, Real(scaled > 0 ? std::sqrt(plain) / (kLeeway * std::sqrt(scaled)) : 0)}, Real(std::sqrt(plain))};
}

Norms norms_of(const Executor &exec, Ranks &ranks, Count rows, RowWeights weights, const Scalar *r) {
  const auto own = sum_of(
      exec, rows, SLANT_LAMBDA(Count i) {
        const double plain = magnitude(r[i]), weighted = plain * weights[i];
        return Totals<double, 2>{{plain * plain, weighted * weighted}};
      });
  const auto [plain, weighted] = ranks.totals(own[0], own[1]);
  return {Real(std::sqrt(plain)), Real(std::sqrt(weighted))};
}

void tabulate_weights(const Executor &exec, Count rows, RowWeights weights, Scalar *values, Scalar *reciprocals) {
  for_each(
      exec, rows, SLANT_LAMBDA(Count i) { values[i] = weights[i], reciprocals[i] = 1 / weights[i]; });
}

void drop_rounding_errors(const Executor &exec, const Csr &corner, const Scalar *b, const Scalar *x, Scalar *r) {
  constexpr Real kEpsilon = std::numeric_limits<Real>::epsilon();
  for_each_row(
      exec, corner, SLANT_LAMBDA(Count i, Team team) {
        Real terms = 0;
        team.share(corner.row(i), [&](CsrIndex k) { terms += magnitude(corner.value[k] * x[corner.column[k]]); });
        const Real bound = Real(corner.row(i).size() + 1) * kEpsilon * (magnitude(b[i]) + team.sum(terms));
        if (team.lane == 0 && magnitude(r[i]) <= bound && std::isfinite(bound)) r[i] = 0;
      });
}

} // namespace slant::automatic
