#include "pc/amg/aggregates.hpp"

#include "pc/amg/strength.hpp"
#include "sparse/rows.hpp"

#include <cstring>

namespace slant::amg {
namespace {

// Between these two lie the priorities of the points that are undecided.
using Rank = std::uint32_t;
constexpr Rank kExcluded = 0, kRoot = ~Rank(0);

constexpr Index kFree = -1; // in place of an aggregate

struct StrongLinks {
  Links links;
  const Real *bar; // by point: the weight from which a link is strong for it

  // A mutual link is strong for both its ends.
  SLANT_HD bool holds(Count i, CsrIndex k, bool mutual) const {
    const Index j = links.traces.column[k];
    return reaches(links.weight(i, k), mutual ? std::max(bar[i], bar[j]) : bar[i]) && links.is_live[j];
  }
};

Buffer<Real> bars_of(const Executor &exec, const Links &links, Real strength) {
  Buffer<Real> bars(exec, links.traces.rows);
  Real *const bar = bars.data();
  for_each_row(
      exec, links.traces, SLANT_LAMBDA(Count i, Team team) {
        const Real strongest = strongest_link(links, i, team);
        if (team.lane == 0) bar[i] = strength * strongest;
      });
  return bars;
}

// The mutual links alone. The search for roots walks them many times.
Pattern mutual_graph(const Executor &exec, const StrongLinks &strong) {
  const Csr traces = strong.links.traces;
  Buffer<CsrIndex> lengths(exec, Count(traces.rows) + 1);
  Buffer<bool> flags(exec, traces.entries);
  CsrIndex *const length = lengths.data();
  bool *const is_mutual = flags.data();
  for_each_row(
      exec, traces, SLANT_LAMBDA(Count i, Team team) {
        CsrIndex count = 0;
        team.share(live_row(strong.links, i), [&](CsrIndex k) { count += is_mutual[k] = strong.holds(i, k, true); });
        count = team.sum(count);
        if (team.lane == 0) length[i] = count;
      });
  Pattern graph = pattern_with_lengths(exec, std::move(lengths), traces.cols);
  const CsrIndex *const start = graph.row_start.data();
  Index *const column = graph.column.data();
  for_each_row(
      exec, traces, SLANT_LAMBDA(Count i, Team team) {
        const Span row = live_row(strong.links, i);
        CsrIndex next = start[i];
        for (CsrIndex first = row.begin; first < row.end; first += team.size) {
          const CsrIndex k = first + team.lane;
          const bool is_kept = k < row.end && is_mutual[k];
          if (const CsrIndex out = team.claim(is_kept, next); is_kept) column[out] = traces.column[k];
        }
      });
  return graph;
}

SLANT_HD Rank highest_around(const Csr &graph, const Rank *rank, Count i, Team team) {
  Rank highest = rank[i];
  team.share(graph.row(i), [&](CsrIndex k) { highest = std::max(highest, rank[graph.column[k]]); });
  return team.max(highest);
}

// In each round, an undecided point looks two links far. It becomes a root if it is the highest there, and is excluded
// if a root is.
Buffer<Rank> find_roots(const Executor &exec, const Csr &graph) {
  const int rounds_at_once = exec.on_device() ? 4 : 1; // before the host asks whether they were enough
  const int lanes = team_size_for(graph.entries, 4 * Count(graph.rows));
  Buffer<Rank> ranks = tabulate<Rank>(
      exec, graph.rows, SLANT_LAMBDA(Count i) {
        return graph.row(i).size() > 0 ? 1 + scramble(std::uint32_t(i) + 1) / 2 : Rank(kExcluded);
      });
  Buffer<Rank> nearby(exec, ranks.data(), graph.rows);
  auto flag = Buffer<int>::zeros(exec, 1);
  Rank *const rank = ranks.data(), *const near = nearby.data();
  int *const last_open_round = flag.data();
  for (int round = 1;; ++round) {
    for_each_team(
        exec, graph.rows, lanes, SLANT_LAMBDA(Count i, Team team) {
          if (near[i] == kRoot || near[i] == kExcluded) return;
          const Rank highest = highest_around(graph, rank, i, team);
          if (team.lane == 0) near[i] = highest;
        });
    for_each_team(
        exec, graph.rows, lanes, SLANT_LAMBDA(Count i, Team team) {
          const Rank own = rank[i];
          if (own == kRoot || own == kExcluded) return;
          const Rank highest = highest_around(graph, near, i, team);
          if (team.lane > 0) return;
          if (highest == own) rank[i] = kRoot;
          else if (highest == kRoot) rank[i] = kExcluded;
          else if (*last_open_round != round) *last_open_round = round;
        });
    if (round % rounds_at_once == 0 && fetch(exec, last_open_round) < round) return ranks;
  }
}

// Orders aggregates by their pull on point i, which a hash perturbs by up to a thousandth. Zero is less than any.
SLANT_HD std::uint64_t bid(Real pull, Count i, Index aggregate) {
  const auto perturbed = float(pull) * (1 + 0x1p-42F * float(scramble(scramble(std::uint32_t(i)) + aggregate)));
  std::uint32_t bits;
  std::memcpy(&bits, &perturbed, sizeof(bits));
  return std::uint64_t(bits) << 32 | std::uint32_t(aggregate + 1);
}

// Each free point joins the aggregate to which its strong links add up most.
Buffer<Index> joined(const Executor &exec, const StrongLinks &strong, const Index *before, bool mutual) {
  const Csr traces = strong.links.traces;
  Buffer<Index> aggregates(exec, traces.rows);
  Index *const after = aggregates.data();
  for_each_team(
      exec, traces.rows, team_size_for(traces.entries, 2 * Count(traces.rows)), SLANT_LAMBDA(Count i, Team team) {
        const Span row = before[i] == kFree ? live_row(strong.links, i) : Span{0, 0};
        std::uint64_t best = 0;
        team.share(row, [&](CsrIndex k) {
          const Index candidate = before[traces.column[k]];
          if (candidate == kFree || !strong.holds(i, k, mutual)) return;
          Real pull = 0;
          for (CsrIndex l = row.begin; l < row.end; ++l)
            if (before[traces.column[l]] == candidate && strong.holds(i, l, mutual)) pull += strong.links.weight(i, l);
          best = std::max(best, bid(pull / strong.links.diagonal[i], i, candidate));
        });
        best = team.max(best);
        if (team.lane == 0) after[i] = best ? Index(std::uint32_t(best) - 1) : before[i];
      });
  return aggregates;
}

} // namespace

Pattern aggregate(const Executor &exec, const Links &links, Real strength) {
  const Index points = links.traces.rows;
  const Buffer<Real> bars = bars_of(exec, links, strength);
  const StrongLinks strong{links, bars.data()};
  const Buffer<Rank> ranks = find_roots(exec, mutual_graph(exec, strong).view());
  const Rank *const rank = ranks.data();
  const Offsets roots = offsets_of(
      exec, points, SLANT_LAMBDA(Count i) { return rank[i] == kRoot; });
  const CsrIndex *const roots_before = roots.start.data();
  Buffer<Index> aggregates = tabulate<Index>(
      exec, points, SLANT_LAMBDA(Count i) { return rank[i] == kRoot ? Index(roots_before[i]) : Index(kFree); });
  for (const bool mutual : {true, true, false, false}) aggregates = joined(exec, strong, aggregates.data(), mutual);

  const Index *const aggregate_of = aggregates.data();
  const Offsets loners = offsets_of(
      exec, points, SLANT_LAMBDA(Count i) { return links.is_live[i] && aggregate_of[i] == kFree; });
  Offsets members = offsets_of(
      exec, points, SLANT_LAMBDA(Count i) { return links.is_live[i]; });
  Pattern pattern{Index(roots.total + loners.total), std::move(members.start), {exec, members.total}};
  const CsrIndex first_loner = roots.total, *const loners_before = loners.start.data();
  const CsrIndex *const start = pattern.row_start.data();
  Index *const column = pattern.column.data();
  for_each(
      exec, points, SLANT_LAMBDA(Count i) {
        if (!links.is_live[i]) return;
        column[start[i]] = aggregate_of[i] == kFree ? Index(first_loner + loners_before[i]) : aggregate_of[i];
      });
  return pattern;
}

} // namespace slant::amg
