#include "pc/sweep/schedule.hpp"

#include "core/sort.hpp"
#include "core/team.hpp"

namespace slant {
namespace {

// The graph's points in the order of the sweep.
struct Sequence {
  const Index *points, *positions; // null if that is their own order

  SLANT_HD Index point(Count position) const { return points ? points[position] : Index(position); }
  SLANT_HD Index position(Count point) const { return positions ? positions[point] : Index(point); }
};

// By position. A point's level exceeds those of the earlier points of its tile that it is linked to in either
// direction, so that one set of levels serves both sweeps.
Buffer<Index> levels_in_tiles(const Executor &exec, const Csr &graph, Sequence sequence, const Buffer<Index> &starts) {
  auto levels = Buffer<Index>::zeros(exec, graph.rows);
  const Index *const tile_start = starts.data();
  Index *const level = levels.data();
  for_each_team(
      exec, starts.size() - 1, kLargestTeam, SLANT_LAMBDA(Count t, Team team) {
        const Index begin = tile_start[t], end = tile_start[t + 1];
        for (Index p = begin; p < end; ++p) {
          const Span row = graph.row(sequence.point(p));
          Index own = level[p];
          for (CsrIndex k = row.begin + team.lane; k < row.end; k += team.size)
            if (const Index q = sequence.position(graph.column[k]); q >= begin && q < p)
              own = std::max(own, level[q] + 1);
          own = team.max(own);
          for (CsrIndex k = row.begin + team.lane; k < row.end; k += team.size)
            if (const Index q = sequence.position(graph.column[k]); q > p && q < end)
              level[q] = std::max(level[q], own + 1);
          if (team.lane == 0) level[p] = own;
          team.synchronize();
        }
      });
  return levels;
}

// Sorts the points of each tile by level, and returns the tile of each point.
Buffer<Index> assign_places(const Executor &exec, const Csr &graph, Sequence sequence, const Buffer<Index> &starts,
                            const Index *user_point, Schedule &schedule) {
  const Index points = graph.rows;
  const int level_bits = bits_below(schedule.largest_tile);
  const Buffer<Index> levels = levels_in_tiles(exec, graph, sequence, starts);
  const Index *const level_at = levels.data(), *const tile_start = starts.data();
  const Span tiles{0, CsrIndex(starts.size() - 1)};
  auto keys = tabulate<Key>(
      exec, points,
      SLANT_LAMBDA(Count p) { return Key(lower_bound(tile_start, tiles, p + 1) - 1) << level_bits | level_at[p]; });
  const Buffer<CsrIndex> positions = sort_keys(exec, keys, bits_below(tiles.end) + level_bits);

  Buffer<Index> tile_of_point(exec, points);
  schedule.place = {exec, points};
  schedule.unknown = {exec, points};
  schedule.level = {exec, points};
  const Key *const key = keys.data();
  const CsrIndex *const position = positions.data();
  Index *const tile_of = tile_of_point.data(), *const place_of = schedule.place.data();
  Index *const unknown = schedule.unknown.data();
  Slot *const level = schedule.level.data();
  for_each(
      exec, points, SLANT_LAMBDA(Count place) {
        const CsrIndex p = position[place];
        tile_of[sequence.point(p)] = Index(key[place] >> level_bits);
        place_of[sequence.point(p)] = Index(place);
        unknown[place] = user_point[p];
        level[place] = Slot(level_at[p]);
      });
  return tile_of_point;
}

// Sorts a point's entries into the four lists of Schedule::start.
struct EntryLists {
  static constexpr int kCount = 4, kInner = 2, kNone = -1;

  Csr graph;
  Coupling coupling;
  const Index *place, *unknown, *tile_of, *tile_start, *domain;

  // Calls visit(entry, list, column or slot) for every lane's entry, on all lanes alike.
  template <class Visit>
  SLANT_HD void visit_row(Count i, Team team, const Visit &visit) const {
    const Index own = place[i], begin = tile_start[tile_of[i]], end = tile_start[tile_of[i] + 1];
    const Span row = graph.row(i);
    for (CsrIndex k = row.begin + team.lane; k - team.lane < row.end; k += team.size) {
      const CsrIndex j = k < row.end ? graph.column[k] : CsrIndex(i);
      const Index other = place[j];
      const bool is_later = other > own, lags = coupling != Coupling::Wait && domain[j] != domain[i];
      int list = kNone;
      Index column = 0;
      if (other >= begin && other < end) {
        if (other != own) list = kInner + is_later, column = other - begin;
      } else if (lags && coupling == Coupling::LagInBackward) {
        list = 1, column = ~other;
      } else {
        list = is_later, column = is_later ? unknown[other] : other;
        if (lags) column = ~column;
      }
      visit(k, list, column);
    }
  }
};

void list_entries(const Executor &exec, const EntryLists &lists, Schedule &schedule) {
  const Csr graph = lists.graph;
  const Count points = graph.rows;
  const int team_size = team_size_for(graph.entries, points);
  schedule.start = {exec, EntryLists::kCount * points + 1};
  CsrIndex *const start = schedule.start.data();
  for_each_team(
      exec, points, team_size, SLANT_LAMBDA(Count i, Team team) {
        CsrIndex count[EntryLists::kCount] = {};
        lists.visit_row(i, team, [&](CsrIndex, int list, Index) {
          for (int each = 0; each < EntryLists::kCount; ++each) team.claim(list == each, count[each]);
        });
        for (int each = 0; each < EntryLists::kCount && team.lane == 0; ++each)
          start[each * points + lists.place[i]] = count[each];
      });
  const CsrIndex entries = exec.exclusive_scan(start, EntryLists::kCount * points);
  const CsrIndex first_inner = fetch(exec, start + EntryLists::kInner * points);

  schedule.outer_column = {exec, first_inner};
  schedule.inner_slot = {exec, entries - first_inner};
  schedule.destination = {exec, graph.entries};
  Index *const outer_column = schedule.outer_column.data();
  Slot *const inner_slot = schedule.inner_slot.data();
  CsrIndex *const destination = schedule.destination.data();
  for_each_team(
      exec, points, team_size, SLANT_LAMBDA(Count i, Team team) {
        CsrIndex next[EntryLists::kCount];
        for (int each = 0; each < EntryLists::kCount; ++each) next[each] = start[each * points + lists.place[i]];
        lists.visit_row(i, team, [&](CsrIndex k, int list, Index column) {
          CsrIndex entry = -1;
          for (int each = 0; each < EntryLists::kCount; ++each)
            if (const CsrIndex claimed = team.claim(list == each, next[each]); list == each) entry = claimed;
          if (k < graph.row_start[i + 1]) destination[k] = entry;
          if (list >= EntryLists::kInner) inner_slot[entry - first_inner] = Slot(column);
          else if (list != EntryLists::kNone) outer_column[entry] = column;
        });
      });
}

void describe_tiles(const Executor &exec, const Buffer<Index> &starts, Schedule &schedule) {
  constexpr CsrIndex kOuterPerInner = 8; // outer entries need no registers, so only very many of them add lanes
  const Count points = schedule.points;
  const Csr neighbours = schedule.neighbours.view();
  schedule.tiles = {exec, neighbours.rows};
  auto most = Buffer<Index>::zeros(exec, 1);
  const Index *const tile_start = starts.data();
  const CsrIndex *const start = schedule.start.data();
  Tile *const tiles = schedule.tiles.data();
  Index *const longest_of_all = most.data();
  for_each_team(
      exec, neighbours.rows, kLargestTeam, SLANT_LAMBDA(Count t, Team team) {
        const Span near = neighbours.row(t);
        Tile tile{tile_start[t],
                  tile_start[t + 1] - tile_start[t],
                  {},
                  {near.begin, lower_bound(neighbours.column, near, t), near.end}};
        for (int direction = 0; direction < 2; ++direction) {
          const CsrIndex *const outer = start + direction * points + tile.begin;
          const CsrIndex *const inner = outer + EntryLists::kInner * points;
          CsrIndex longest = 0;
          for (Index k = team.lane; k < tile.size; k += team.size)
            longest = std::max({longest, inner[k + 1] - inner[k], (outer[k + 1] - outer[k]) / kOuterPerInner});
          tile.longest[direction] = Index(team.max(longest));
        }
        if (team.lane > 0) return;
        tiles[t] = tile;
        atomic_max(longest_of_all, std::max(tile.longest[0], tile.longest[1]));
      });
  schedule.longest = fetch(exec, longest_of_all);
}

// The levels that must be swept before each tile can start, and lastly before all are done.
std::vector<Index> tile_depths(const Executor &exec, const Schedule &schedule) {
  const Tile *const tile = schedule.tiles.data();
  const Slot *const level = schedule.level.data();
  const auto own_levels = tabulate<Index>(
      exec, schedule.tiles.size(), SLANT_LAMBDA(Count t) { return level[tile[t].begin + tile[t].size - 1] + 1; });
  const std::vector<Index> levels = own_levels.to_host();
  const std::vector<Tile> tiles = schedule.tiles.to_host();
  const std::vector<Index> neighbour = schedule.neighbours.column.to_host();
  std::vector<Index> depth(tiles.size() + 1, 0);
  for (std::size_t t = 0; t < tiles.size(); ++t) {
    for (CsrIndex k = tiles[t].neighbour[0]; k < tiles[t].neighbour[1]; ++k)
      depth[t] = std::max(depth[t], depth[neighbour[k]] + levels[neighbour[k]]);
    depth.back() = std::max(depth.back(), depth[t] + levels[t]);
  }
  return depth;
}

} // namespace

Schedule schedule_sweeps(const Executor &exec, const Csr &graph, const Ordering &ordering, Coupling coupling,
                         bool is_ordered) {
  Schedule schedule;
  schedule.coupling = coupling;
  schedule.points = graph.rows;
  schedule.tiles_at_once = std::min(ordering.tiles(), ordering.domains()) /
                           (coupling == Coupling::Wait ? std::max(ordering.stages(), 1) : 1);
  for (Index t = 0; t < ordering.tiles(); ++t)
    schedule.largest_tile = std::max(schedule.largest_tile, ordering.tile_start[t + 1] - ordering.tile_start[t]);

  const Sequence sequence = is_ordered ? Sequence{} : Sequence{ordering.point.data(), ordering.position.data()};
  const Buffer<Index> starts(exec, ordering.tile_start);
  const Buffer<Index> tile_of = assign_places(exec, graph, sequence, starts, ordering.point.data(), schedule);
  const Index *const domain = coupling == Coupling::Wait ? nullptr : ordering.domain.data();
  schedule.neighbours = quotient_graph(exec, graph, tile_of.data(), ordering.tiles(), domain);
  list_entries(exec,
               {graph, coupling, schedule.place.data(), schedule.unknown.data(), tile_of.data(), starts.data(), domain},
               schedule);
  describe_tiles(exec, starts, schedule);
  return schedule;
}

Count Schedule::depth(const Executor &exec) const { return tile_depths(exec, *this).back(); }

Buffer<CsrIndex> Schedule::points_by_depth(const Executor &exec) const {
  const std::vector<Index> depths = tile_depths(exec, *this);
  const Buffer<Index> tile_depth(exec, depths);
  Buffer<Index> by_place(exec, points);
  const Tile *const tile = tiles.data();
  const Slot *const level_at = level.data();
  const Index *const first = tile_depth.data(), *const place_of = place.data();
  Index *const depth_at = by_place.data();
  for_each_team(
      exec, tiles.size(), kLargestTeam, SLANT_LAMBDA(Count t, Team team) {
        team.share(Span{tile[t].begin, tile[t].begin + tile[t].size},
                   [&](CsrIndex p) { depth_at[p] = first[t] + level_at[p]; });
      });
  auto keys = tabulate<Key>(
      exec, points, SLANT_LAMBDA(Count i) { return depth_at[place_of[i]]; });
  return sort_keys(exec, keys, bits_below(depths.back()));
}

} // namespace slant
