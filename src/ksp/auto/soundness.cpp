#include "ksp/auto/soundness.hpp"

#include "core/reduce.hpp"
#include "sparse/rows.hpp"

#include <limits>

namespace slant::automatic {
namespace {

// On the errors of entry i of b - A x.
SLANT_HD Real rounding_bound(const Csr &a, const Scalar *b, const Scalar *x, Count i, Team team) {
  constexpr Real kEpsilon = std::numeric_limits<Real>::epsilon();
  Real terms = 0;
  team.share(a.row(i), [&](CsrIndex k) { terms += magnitude(a.value[k] * x[a.column[k]]); });
  return Real(a.row(i).size() + 1) * kEpsilon * (magnitude(b[i]) + team.sum(terms));
}

} // namespace

Norms norms_of(const Executor &exec, Ranks &ranks, Count rows, RowWeights weights, const Scalar *r) {
  const auto own = sum_of(
      exec, rows, SLANT_LAMBDA(Count i) {
        const double plain = magnitude(r[i]), weighted = plain * weights[i];
        const double scaled = weights.size && weights.size[i] > 0 ? plain / weights.size[i] : 0;
        return Totals<double, 3>{{plain * plain, weighted * weighted, scaled * scaled}};
      });
  const auto [plain, weighted, scaled] = ranks.totals(own[0], own[1], own[2]);
  return {Real(std::sqrt(plain)), Real(std::sqrt(weighted)), Real(std::sqrt(scaled))};
}

Reference weigh_rows(const Executor &exec, Ranks &ranks, Count rows, const Real *size, const Scalar *b) {
  constexpr Real kLeeway = 10;
  const Norms norms = norms_of(exec, ranks, rows, {size}, b);
  return {{size, norms.scaled > 0 ? norms.plain / (kLeeway * norms.scaled) : 0}, norms};
}

void tabulate_sizes(const Executor &exec, Count rows, const Real *size, Scalar *values, Scalar *reciprocals) {
  for_each(
      exec, rows,
      SLANT_LAMBDA(Count i) { values[i] = size[i] > 0 ? size[i] : 1, reciprocals[i] = reciprocal(values[i]); });
}

void drop_rounding_errors(const Executor &exec, const Csr &corner, Real share, const Scalar *b, const Scalar *x,
                          Scalar *r) {
  for_each_row(
      exec, corner, SLANT_LAMBDA(Count i, Team team) {
        const Real bound = rounding_bound(corner, b, x, i, team);
        if (team.lane == 0 && magnitude(r[i]) <= share * bound && std::isfinite(bound)) r[i] = 0;
      });
}

void add_aligned_errors(const Executor &exec, const Csr &corner, Real share, const Scalar *b, const Scalar *x,
                        Scalar *r) {
  for_each_row(
      exec, corner, SLANT_LAMBDA(Count i, Team team) {
        const Real bound = rounding_bound(corner, b, x, i, team);
        if (team.lane == 0) r[i] += sign_of(x[i]) * (share * bound);
      });
}

} // namespace slant::automatic
