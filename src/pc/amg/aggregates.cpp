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

// In both kinds of links, pull(i, k) is an entry's weight as a share of its diagonal, or zero unless it is strong.

// Those that are strong for the point that they start from.
struct OwnLinks {
  Links links;
  const Real *bar; // by point: the weight from which a link is strong for it

  SLANT_HD Csr graph() const { return links.traces; }
  SLANT_HD Span row(Count i) const { return live_row(links, i); }
  SLANT_HD float pull(Count i, CsrIndex k) const {
    const Real weight = links.weight(i, k);
    return reaches(weight, bar[i]) && links.is_live[links.traces.column[k]] ? float(weight / links.diagonal[i]) : 0;
  }
};

// Those that are strong for both their ends, and no other entries.
struct MutualLinks {
  Csr pattern;
  const float *pulls;

  SLANT_HD Csr graph() const { return pattern; }
  SLANT_HD Span row(Count i) const { return pattern.row(i); }
  SLANT_HD float pull(Count, CsrIndex k) const { return pulls[k]; }
};

struct OwnedMutualLinks {
  Pattern pattern;
  Buffer<float> pulls;

  MutualLinks view() const { return {pattern.view(), pulls.data()}; }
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

OwnedMutualLinks mutual_links(const Executor &exec, const OwnLinks &own) {
  const Csr traces = own.graph();
  Buffer<CsrIndex> lengths(exec, Count(traces.rows) + 1);
  Buffer<float> by_entry(exec, traces.entries);
  CsrIndex *const length = lengths.data();
  float *const pull = by_entry.data();
  for_each_row(
      exec, traces, SLANT_LAMBDA(Count i, Team team) {
        CsrIndex count = 0;
        team.share(own.row(i), [&](CsrIndex k) {
          pull[k] = own.links.weight(i, k) >= own.bar[traces.column[k]] ? own.pull(i, k) : 0;
          count += pull[k] > 0;
        });
        count = team.sum(count);
        if (team.lane == 0) length[i] = count;
      });
  OwnedMutualLinks mutual{pattern_with_lengths(exec, std::move(lengths), traces.cols), {}};
  mutual.pulls = {exec, mutual.pattern.column.size()};
  const CsrIndex *const start = mutual.pattern.row_start.data();
  Index *const column = mutual.pattern.column.data();
  float *const kept_pull = mutual.pulls.data();
  for_each_row(
      exec, traces, SLANT_LAMBDA(Count i, Team team) {
        compact(
            team, own.row(i), start[i], [&](CsrIndex k) { return pull[k] > 0; },
            [&](CsrIndex k, CsrIndex out) { column[out] = traces.column[k], kept_pull[out] = pull[k]; });
      });
  return mutual;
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

// Orders aggregates by their pull on point i, which a hash perturbs by up to a thousandth. Zero is less than any,
// and stands for kFree.
SLANT_HD std::uint64_t bid(float pull, Count i, Index aggregate) {
  const float perturbed = pull * (1 + 0x1p-42F * float(scramble(scramble(std::uint32_t(i)) + aggregate)));
  std::uint32_t bits;
  std::memcpy(&bits, &perturbed, sizeof(bits));
  return std::uint64_t(bits) << 32 | std::uint32_t(aggregate + 1);
}

// Each free point joins the aggregate that its links pull it to most.
template <class StrongLinks>
Buffer<Index> joined(const Executor &exec, const StrongLinks &links, const Index *before) {
  const Csr graph = links.graph();
  Buffer<Index> aggregates(exec, graph.rows);
  Index *const after = aggregates.data();
  for_each_team(
      exec, graph.rows, team_size_for(graph.entries, 2 * Count(graph.rows)), SLANT_LAMBDA(Count i, Team team) {
        if (before[i] != kFree) return void(after[i] = before[i]);
        const Span row = links.row(i);
        std::uint64_t best = 0;
        team.share(row, [&](CsrIndex k) {
          const Index candidate = before[graph.column[k]];
          if (candidate == kFree || links.pull(i, k) == 0) return;
          float total = 0;
          for (CsrIndex l = row.begin; l < row.end; ++l)
            if (before[graph.column[l]] == candidate) total += links.pull(i, l);
          best = std::max(best, bid(total, i, candidate));
        });
        best = team.max(best);
        if (team.lane == 0) after[i] = Index(std::uint32_t(best)) - 1;
      });
  return aggregates;
}

} // namespace

Pattern aggregate(const Executor &exec, const Links &links, Real strength) {
  const Index points = links.traces.rows;
  const Buffer<Real> bars = bars_of(exec, links, strength);
  const OwnLinks own{links, bars.data()};
  const OwnedMutualLinks mutual = mutual_links(exec, own);
  const Buffer<Rank> ranks = find_roots(exec, mutual.pattern.view());
  const Rank *const rank = ranks.data();
  const Offsets roots = offsets_of(
      exec, points, SLANT_LAMBDA(Count i) { return rank[i] == kRoot; });
  const CsrIndex *const roots_before = roots.start.data();
  Buffer<Index> aggregates = tabulate<Index>(
      exec, points, SLANT_LAMBDA(Count i) { return rank[i] == kRoot ? Index(roots_before[i]) : Index(kFree); });
  for (int round = 0; round < 2; ++round) aggregates = joined(exec, mutual.view(), aggregates.data());
  for (int round = 0; round < 2; ++round) aggregates = joined(exec, own, aggregates.data());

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
