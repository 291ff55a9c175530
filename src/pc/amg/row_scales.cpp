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
bool looks_row_scaled(const Context &context, const ShortRows &a) {
  constexpr Real kOutweighing = 1e-3;
  const Count samples = std::min(Count(kRatioSamples), Count(a.rows));
  const Totals<Real, 3> found = sum_of(
      context.exec, samples, SLANT_LAMBDA(Count sample) {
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
  const auto [outweighed, along, around, all_samples] = context.ranks.totals(found[0], found[1], found[2], samples);
  return outweighed > 0 && along > 1e-6 * all_samples && kClearGain * around < along;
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
          if (a.column[k] < a.rows && old[a.column[k]].parent < lowest && ratio_along(a, i, k) > 0)
            lowest = old[a.column[k]].parent;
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

// A point's scale, as a multiple of that of a root on any rank.
struct Anchor {
  Address root;
  Real scale;
};

// Gives each of this rank's trees the lowest root among its own and those of the ghosts that it is linked to. Returns
// whether that was news to any.
bool adopt_lower_roots(const Executor &exec, const ShortRows &a, const Branch *forest, Buffer<Anchor> &anchors) {
  using Offer = unsigned long long; // the largest is taken
  const Anchor *const old = anchors.data();
  auto roots = Buffer<Offer>::zeros(exec, a.rows), links = Buffer<Offer>::zeros(exec, a.rows);
  Offer *const best_root = roots.data(), *const best_link = links.data();
  for (const bool seeks_link : {false, true})
    for_each(
        exec, a.rows, SLANT_LAMBDA(Count i) {
          const Span row = a.short_row(i);
          for (CsrIndex k = lower_bound(a.column, row, a.rows); k < row.end; ++k) {
            const Address root = old[a.column[k]].root;
            if (root >= old[i].root || !(ratio_along(a, i, k) > 0)) continue;
            if (!seeks_link) atomic_max(best_root + forest[i].parent, ~Offer(root));
            else if (~root == best_root[forest[i].parent])
              atomic_max(best_link + forest[i].parent, Offer(i) << 32 | Offer(k - row.begin));
          }
        });
  anchors = tabulate<Anchor>(
      exec, a.cols, SLANT_LAMBDA(Count point) {
        if (point >= a.rows || !best_root[forest[point].parent]) return old[point];
        const Offer link = best_link[forest[point].parent];
        const auto i = Index(link >> 32);
        const CsrIndex k = a.row(i).begin + CsrIndex(std::uint32_t(link));
        const Anchor ghost = old[a.column[k]];
        return Anchor{ghost.root, old[point].scale * (ghost.scale * ratio_along(a, i, k) / old[i].scale)};
      });
  return largest_of(
      exec, a.rows, SLANT_LAMBDA(Count i) { return int(best_root[i] != 0); });
}

// From the trees within each rank, which are flat, to those of the whole matrix.
Buffer<Anchor> anchored(const Context &context, const ShortRows &a, const Halo &halo, const Branch *forest) {
  const int rank = context.ranks.own();
  Buffer<Anchor> anchors = tabulate<Anchor>(
      context.exec, a.cols, SLANT_LAMBDA(Count i) {
        return i < a.rows ? Anchor{address_of(rank, forest[i].parent), forest[i].ratio} : Anchor{};
      });
  if (halo.is_idle()) return anchors;
  do halo.fill(anchors.data());
  while (context.ranks.any(adopt_lower_roots(context.exec, a, forest, anchors)));
  return anchors;
}

// Over all links, since errors collect on those that the forest lacks.
bool lessens_asymmetry(const Context &context, const ShortRows &a, const Anchor *anchor) {
  const Totals<Real, 3> found = sum_of(
      context.exec, a.rows, SLANT_LAMBDA(Count i) {
        const auto asymmetry = [](Real ratio) { return std::abs(1 - ratio) / (1 + ratio); };
        const Real scale = anchor[i].scale;
        Totals<Real, 3> sums{{0, 0, Real(!(scale < kWidestScale && scale * kWidestScale > 1))}};
        for (CsrIndex k = a.short_row(i).begin; k < a.short_row(i).end; ++k)
          if (const Real ratio = ratio_along(a, i, k); ratio > 0)
            sums.of[0] += asymmetry(ratio), sums.of[1] += asymmetry(ratio * anchor[a.column[k]].scale / scale);
        return sums;
      });
  const auto [before, after, out_of_range] = context.ranks.totals(found[0], found[1], found[2]);
  return out_of_range == 0 && kClearGain * after < before;
}

} // namespace

std::optional<Buffer<Scalar>> symmetrising_row_scales(const Context &context, const Csr &matrix, const Halo &halo) {
  const Executor &exec = context.exec;
  const ShortRows a(matrix);
  if (!looks_row_scaled(context, a)) return std::nullopt;
  Buffer<Branch> forest = tabulate<Branch>(
      exec, a.rows, SLANT_LAMBDA(Count i) {
        return Branch{Index(i), 1};
      });
  while (join_trees(exec, a, forest)) flatten(exec, forest);
  const Buffer<Anchor> anchors = anchored(context, a, halo, forest.data());
  const Anchor *const anchor = anchors.data();
  if (!lessens_asymmetry(context, a, anchor)) return std::nullopt;
  return tabulate<Scalar>(
      exec, a.cols, SLANT_LAMBDA(Count i) { return anchor[i].scale; });
}

} // namespace slant::amg
