#include "sparse/clusters.hpp"

#include "core/parallel.hpp"

#include <limits>

namespace slant {
namespace {

// Calls round(changed) until that leaves *changed zero. It looks only every few rounds, since looking waits.
template <class Round>
void repeat_until_settled(const Executor &exec, Count most_rounds, const Round &round) {
  constexpr int kRoundsPerLook = 4;
  Buffer<int> changed(exec, 1);
  for (Count done = 0; done < most_rounds; done += kRoundsPerLook) {
    for (int k = 0; k < kRoundsPerLook; ++k) {
      exec.zero(changed.data(), changed.bytes());
      round(changed.data());
    }
    if (!fetch(exec, changed.data())) return;
  }
}

// Every point without a cluster joins a neighbour's. A scrambled order settles ties, so that no direction is favoured.
void spread_labels(const Executor &exec, const ShortRows &graph, const Index *old, Index *label, int *changed) {
  const Index none = graph.rows;
  for_each(
      exec, graph.rows, SLANT_LAMBDA(Count i) {
        Index best = old[i];
        const Span row = best == none ? graph.short_row(i) : Span{0, 0};
        for (CsrIndex k = row.begin; k < row.end; ++k) {
          const Index other = old[graph.column[k]];
          if (other != none && (best == none || scramble(other) < scramble(best))) best = other;
        }
        label[i] = best;
        if (best != old[i]) atomic_max(changed, 1);
      });
}

void raise_levels(const Executor &exec, const Csr &graph, Index *level, int *changed) {
  for_each(
      exec, graph.rows, SLANT_LAMBDA(Count i) {
        for (CsrIndex k = graph.row_start[i]; k < graph.row_start[i + 1]; ++k) {
          const CsrIndex j = graph.column[k];
          if (j == i) continue;
          const bool is_first = scramble(std::uint32_t(i)) < scramble(std::uint32_t(j));
          const Index least = level[is_first ? i : j] + 1;
          Index *const later = &level[is_first ? j : i];
          if (*later < least && atomic_max(later, least) < least) atomic_max(changed, 1);
        }
      });
}

} // namespace

Buffer<Index> grow_clusters(const Executor &exec, const Csr &graph, Index size) {
  constexpr double kMeanShare = 0.6; // of `size`; about one cluster in ten then outgrows it
  constexpr int kMostRounds = 128;   // what lies farther from a seed is thin, and consecutive rows will do
  const auto seed_below = std::uint32_t(std::numeric_limits<std::uint32_t>::max() / std::max(1.0, kMeanShare * size));
  const Index none = graph.rows;
  auto label = tabulate<Index>(
      exec, graph.rows, SLANT_LAMBDA(Count i) { return scramble(std::uint32_t(i)) <= seed_below ? i : none; });
  Buffer<Index> old(exec, graph.rows);
  repeat_until_settled(exec, kMostRounds, [&](int *changed) {
    std::swap(label, old);
    spread_labels(exec, ShortRows(graph), old.data(), label.data(), changed);
  });
  return label;
}

Buffer<Index> independent_sets(const Executor &exec, const Csr &graph) {
  auto level = Buffer<Index>::zeros(exec, graph.rows);
  repeat_until_settled(exec, graph.rows, [&](int *changed) { raise_levels(exec, graph, level.data(), changed); });
  return level;
}

} // namespace slant
