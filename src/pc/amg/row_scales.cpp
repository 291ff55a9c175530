#include "pc/amg/row_scales.hpp"

#include "core/reduce.hpp"
#include "sparse/blocks.hpp"

namespace slant::amg {
namespace {

constexpr Count kRatioSamples = 4096;
constexpr Real kClearGain = 10; // by which the scales must lessen the asymmetry
constexpr Real kWidestScale = 1e15;

// a_ji / a_ij for entry k of row i, or zero unless that is positive.
SLANT_HD Real ratio_along(const Csr &a, Count i, CsrIndex k) {
  const CsrIndex mirror = find(a.column, a.row(a.column[k]), i, a.row(i).end - 1 - k);
  return mirror < 0 || is_zero(a.value[k]) ? 0 : std::max(real_part(quotient(a.value[mirror], a.value[k])), Real(0));
}

// The product of the ratios around a loop of three or four links that starts with entry k of row i; one if there is
// none. Scales cancel around a loop, and most other asymmetry does not.
SLANT_HD Real ratio_around(const ShortRows &a, Count i, CsrIndex k) {
  const Index j = a.column[k];
  const Span row = a.short_row(i), second = a.short_row(j);
  const CsrIndex last = k + 1 < row.end && a.column[k + 1] != i ? k + 1 : row.begin;
  const Index m = a.column[last];
  for (CsrIndex l = second.begin; l < second.end && m != i && m != j; ++l) {
    const Index via = a.column[l];
    const CsrIndex third = via == i || via == j ? -1 : find(a.column, a.row(via), m);
    if (third < 0) continue;
    const Real there = ratio_along(a, i, k) * ratio_along(a, j, l) * ratio_along(a, via, third);
    if (const Real back = ratio_along(a, i, last); there > 0 && back > 0) return there / back;
  }
  return 1;
}

// A conservation law has diagonally dominant columns, and mostly rows, whatever its convection. So scales are sought
// only if some lack that, and if loops agree.
bool looks_row_scaled(const Executor &exec, const ShortRows &a) {
  constexpr Real kOutweighing = 1e-3;
  const Count samples = std::min(Count(kRatioSamples), Count(a.rows));
  const Totals<Real, 3> found = sum_of(
      exec, samples, SLANT_LAMBDA(Count sample) {
        const Count i = sampled_row(sample, samples, a.rows);
        const Span row = a.short_row(i);
        Scalar diagonal = 0, row_sum = 0, column_sum = 0;
        for (CsrIndex k = row.begin; k < row.end; ++k) {
          if (a.column[k] == i) diagonal = a.value[k];
          row_sum += a.value[k], column_sum += a.value[k] * ratio_along(a, i, k);
        }
        if (is_zero(diagonal)) return Totals<Real, 3>{};
        const Real least = std::min(real_part(quotient(row_sum, diagonal)), real_part(quotient(column_sum, diagonal)));
        const CsrIndex k = row.begin + CsrIndex(scramble(std::uint32_t(i)) % std::uint32_t(row.size()));
        const Real ratio = a.column[k] == i ? 0 : ratio_along(a, i, k);
        return Totals<Real, 3>{{Real(least < -kOutweighing), ratio > 0 ? std::abs(std::log(ratio)) : 0,
                                ratio > 0 ? std::abs(std::log(ratio_around(a, i, k))) : 0}};
      });
  const Real outweighed = found[0], along = found[1], around = found[2];
  return outweighed > 0 && along > 1e-6 * Real(samples) && kClearGain * around < along;
}

// A point of a forest, whose scale is `ratio` times its parent's. A root is its own parent.
struct Branch {
  Index parent;
  Real ratio;
};

// Makes each point a child of its root, by pointer jumping.
void flatten(const Executor &exec, Buffer<Branch> &forest) {
  auto flag = Buffer<int>::zeros(exec, 1);
  int *const last_change = flag.data();
  for (int round = 1; round == 1 || fetch(exec, last_change) == round - 1; ++round) {
    const Branch *const old = forest.data();
    forest = tabulate<Branch>(
        exec, forest.size(), SLANT_LAMBDA(Count i) {
          const Branch above = old[old[i].parent];
          if (above.parent != old[i].parent && *last_change != round) *last_change = round;
          return Branch{above.parent, old[i].ratio * above.ratio};
        });
  }
}

// Hangs each tree of a flat forest on the lowest tree that it is linked to, if that is lower than itself: Shiloach and
// Vishkin, "An O(log n) parallel connectivity algorithm", J. Algorithms 3(1), 1982. Returns whether any was.
bool join_trees(const Executor &exec, const ShortRows &a, Buffer<Branch> &forest) {
  using Offer = unsigned long long; // of a lower root, by a point; the largest is taken
  const Branch *const old = forest.data();
  auto offers = Buffer<Offer>::zeros(exec, a.rows);
  Offer *const best = offers.data();
  const int has_joined = largest_of(
      exec, a.rows, SLANT_LAMBDA(Count i) {
        Index lowest = old[i].parent;
        for (CsrIndex k = a.short_row(i).begin; k < a.short_row(i).end; ++k)
          if (old[a.column[k]].parent < lowest && ratio_along(a, i, k) > 0) lowest = old[a.column[k]].parent;
        if (lowest == old[i].parent) return 0;
        atomic_max(best + old[i].parent, Offer(a.rows - lowest) << 32 | Offer(i));
        return 1;
      });
  if (!has_joined) return false;
  forest = tabulate<Branch>(
      exec, a.rows, SLANT_LAMBDA(Count root) {
        if (!best[root]) return old[root];
        const auto i = Index(std::uint32_t(best[root])), lowest = Index(a.rows - (best[root] >> 32));
        CsrIndex k = a.row(i).begin;
        while (old[a.column[k]].parent != lowest || !(ratio_along(a, i, k) > 0)) ++k;
        return Branch{lowest, old[a.column[k]].ratio * ratio_along(a, i, k) / old[i].ratio};
      });
  return true;
}

// Over all links, since errors collect on those that the forest lacks.
bool lessens_asymmetry(const Executor &exec, const ShortRows &a, const Branch *forest) {
  const Totals<Real, 3> found = sum_of(
      exec, a.rows, SLANT_LAMBDA(Count i) {
        const auto asymmetry = [](Real ratio) { return std::abs(1 - ratio) / (1 + ratio); };
        const Real scale = forest[i].ratio;
        Totals<Real, 3> sums{{0, 0, Real(!(scale < kWidestScale && scale * kWidestScale > 1))}};
        for (CsrIndex k = a.short_row(i).begin; k < a.short_row(i).end; ++k)
          if (const Real ratio = ratio_along(a, i, k); ratio > 0)
            sums.of[0] += asymmetry(ratio), sums.of[1] += asymmetry(ratio * forest[a.column[k]].ratio / scale);
        return sums;
      });
  const Real before = found[0], after = found[1], out_of_range = found[2];
  return out_of_range == 0 && kClearGain * after < before;
}

} // namespace

Buffer<Scalar> symmetrising_row_scales(const Executor &exec, const Csr &matrix) {
  const ShortRows a(matrix);
  if (!looks_row_scaled(exec, a)) return {};
  Buffer<Branch> forest = tabulate<Branch>(
      exec, a.rows, SLANT_LAMBDA(Count i) {
        return Branch{Index(i), 1};
      });
  while (join_trees(exec, a, forest)) flatten(exec, forest);
  const Branch *const branch = forest.data();
  if (!lessens_asymmetry(exec, a, branch)) return {};
  return tabulate<Scalar>(
      exec, a.rows, SLANT_LAMBDA(Count i) { return branch[i].ratio; });
}

} // namespace slant::amg
