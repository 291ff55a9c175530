#include "pc/amg/aggregates.hpp"

#include "pc/amg/gathering.hpp"
#include "pc/amg/strength.hpp"
#include "sparse/rows.hpp"

#include <cstring>

namespace slant::amg {
namespace {

// Between these two lie the priorities of the points that are undecided.
using Priority = std::uint32_t;
constexpr Priority kExcluded = 0, kRoot = ~Priority(0);

constexpr Address kFree = kNoAddress; // in place of an aggregate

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
  Buffer<Real> bars(exec, links.traces.cols);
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
        team.compact(
            own.row(i), start[i], [&](CsrIndex k) { return pull[k] > 0; },
            [&](CsrIndex k, CsrIndex out) { column[out] = traces.column[k], kept_pull[out] = pull[k]; });
      });
  return mutual;
}

SLANT_HD Priority highest_around(const Csr &graph, const Priority *priority, Count i, Team team) {
  Priority highest = priority[i];
  team.share(graph.row(i), [&](CsrIndex k) { highest = std::max(highest, priority[graph.column[k]]); });
  return team.max(highest);
}

// In each round, an undecided point looks two links far. It becomes a root if it is the highest there, and is excluded
// if a root is.
Buffer<Priority> find_roots(const Context &context, const Csr &graph, const Halo &halo) {
  const Executor &exec = context.exec;
  // Before the host asks whether they were enough. Several ranks wait in each round anyway.
  const int rounds_at_once = exec.on_device() && !context.ranks.are_several() ? 4 : 1;
  const int lanes = team_size_for(graph.entries, 4 * Count(graph.rows));
  const auto seed = std::uint32_t(context.ranks.seed());
  Buffer<Priority> priorities = tabulate<Priority>(
      exec, graph.cols, SLANT_LAMBDA(Count i) {
        const bool has_links = i < graph.rows && graph.row(i).size() > 0;
        return has_links ? 1 + scramble(seed + std::uint32_t(i) + 1) / 2 : Priority(kExcluded);
      });
  Buffer<Priority> nearby(exec, priorities.data(), graph.cols);
  auto flag = Buffer<int>::zeros(exec, 1);
  Priority *const priority = priorities.data(), *const near = nearby.data();
  int *const last_open_round = flag.data();
  for (int round = 1;; ++round) {
    halo.fill(priority);
    for_each_team(
        exec, graph.rows, lanes, SLANT_LAMBDA(Count i, Team team) {
          if (near[i] == kRoot || near[i] == kExcluded) return;
          const Priority highest = highest_around(graph, priority, i, team);
          if (team.lane == 0) near[i] = highest;
        });
    halo.fill(near);
    for_each_team(
        exec, graph.rows, lanes, SLANT_LAMBDA(Count i, Team team) {
          const Priority own = priority[i];
          if (own == kRoot || own == kExcluded) return;
          const Priority highest = highest_around(graph, near, i, team);
          if (team.lane > 0) return;
          if (highest == own) priority[i] = kRoot;
          else if (highest == kRoot) priority[i] = kExcluded;
          else if (*last_open_round != round) *last_open_round = round;
        });
    if (round % rounds_at_once == 0 && !context.ranks.any(fetch(exec, last_open_round) == round)) return priorities;
  }
}

// Orders a point's links by their aggregates' pull on it, which a hash perturbs by up to a thousandth. Zero is less
// than any.
SLANT_HD std::uint64_t bid(float pull, Count i, Address aggregate, CsrIndex link) {
  const std::uint32_t hash = scramble(scramble(std::uint32_t(i)) + index_of(aggregate) + rank_of(aggregate));
  const float perturbed = pull * (1 + 0x1p-42F * float(hash));
  std::uint32_t bits;
  std::memcpy(&bits, &perturbed, sizeof(bits));
  return std::uint64_t(bits) << 32 | std::uint32_t(link);
}

// Each free point joins the aggregate that its links pull it to most.
template <class StrongLinks>
Buffer<Address> joined(const Executor &exec, const StrongLinks &links, const Halo &halo, Address *before) {
  const Csr graph = links.graph();
  halo.fill(before);
  Buffer<Address> aggregates(exec, graph.cols);
  Address *const after = aggregates.data();
  for_each_team(
      exec, graph.rows, team_size_for(graph.entries, 2 * Count(graph.rows)), SLANT_LAMBDA(Count i, Team team) {
        if (before[i] != kFree) return void(after[i] = before[i]);
        const Span row = links.row(i);
        std::uint64_t best = 0;
        team.share(row, [&](CsrIndex k) {
          const Address candidate = before[graph.column[k]];
          if (candidate == kFree || links.pull(i, k) == 0) return;
          float total = 0;
          for (CsrIndex l = row.begin; l < row.end; ++l)
            if (before[graph.column[l]] == candidate) total += links.pull(i, l);
          best = std::max(best, bid(total, i, candidate, k - row.begin));
        });
        best = team.max(best);
        if (team.lane == 0) after[i] = best ? before[graph.column[row.begin + std::uint32_t(best)]] : Address(kFree);
      });
  return aggregates;
}

// `members` says which points have an aggregate, and `aggregates` names those as their makers do.
Aggregates numbered(const Context &context, Offsets members, Buffer<Address> aggregates, const Gathering &gathering) {
  const Executor &exec = context.exec;
  Address *const aggregate = aggregates.data();
  if (gathering.moves_points) {
    const Buffer<Address> firsts(exec, gathering.first);
    const Address *const first = firsts.data();
    for_each(
        exec, members.total,
        SLANT_LAMBDA(Count k) { aggregate[k] = first[rank_of(aggregate[k])] + index_of(aggregate[k]); });
  }
  const Numbering coarse(exec, context.ranks, gathering.owned, aggregates);
  const NumberingView columns = coarse.view();
  return {shared({coarse.size(), std::move(members.start),
                  tabulate<Index>(
                      exec, members.total, SLANT_LAMBDA(Count k) { return columns.number(aggregate[k]); })}),
          coarse, gathering.total};
}

} // namespace

Aggregates aggregate(const Context &context, const Links &links, const Halo &halo, int rows_each, bool is_revisited) {
  const Executor &exec = context.exec;
  const Index points = links.traces.rows;
  const int rank = context.ranks.own();
  Buffer<Real> bars = bars_of(exec, links, context.settings.strength);
  halo.fill(bars.data());
  const OwnLinks own{links, bars.data()};
  const OwnedMutualLinks mutual = mutual_links(exec, own);
  const Buffer<Priority> priorities = find_roots(context, mutual.pattern.view(), halo);
  const Priority *const priority = priorities.data();
  const Offsets roots = offsets_of(
      exec, points, SLANT_LAMBDA(Count i) { return priority[i] == kRoot; });
  const CsrIndex *const roots_before = roots.start.data();
  Buffer<Address> aggregates = tabulate<Address>(
      exec, links.traces.cols, SLANT_LAMBDA(Count i) {
        return i < points && priority[i] == kRoot ? address_of(rank, roots_before[i]) : Address(kFree);
      });
  for (int round = 0; round < 2; ++round) aggregates = joined(exec, mutual.view(), halo, aggregates.data());
  for (int round = 0; round < 2; ++round) aggregates = joined(exec, own, halo, aggregates.data());

  const Address *const aggregate_of = aggregates.data();
  const Offsets loners = offsets_of(
      exec, points, SLANT_LAMBDA(Count i) { return links.is_live[i] && aggregate_of[i] == kFree; });
  Offsets members = offsets_of(
      exec, points, SLANT_LAMBDA(Count i) { return links.is_live[i]; });
  Buffer<Address> of_members(exec, members.total);
  const CsrIndex first_loner = roots.total, *const loners_before = loners.start.data();
  const CsrIndex *const start = members.start.data();
  Address *const of_member = of_members.data();
  for_each(
      exec, points, SLANT_LAMBDA(Count i) {
        if (!links.is_live[i]) return;
        of_member[start[i]] =
            aggregate_of[i] == kFree ? address_of(rank, first_loner + loners_before[i]) : aggregate_of[i];
      });
  return numbered(context, std::move(members), std::move(of_members),
                  plan_gathering(context, Index(roots.total + loners.total), rows_each, is_revisited));
}

Aggregates single_points(const Context &context, Index points, int rows_each) {
  const int rank = context.ranks.own();
  return numbered(context, {ascending<CsrIndex>(context.exec, Count(points) + 1), points},
                  tabulate<Address>(
                      context.exec, points, SLANT_LAMBDA(Count i) { return address_of(rank, i); }),
                  plan_gathering(context, points, rows_each, false));
}

} // namespace slant::amg
