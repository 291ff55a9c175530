#include "pc/amg/boxes.hpp"

#include "core/team.hpp"
#include "pc/amg/box_diffusion.hpp"
#include "pc/amg/box_shares.hpp"
#include "pc/amg/box_transfers.hpp"
#include "pc/amg/places.hpp"

#include <functional>
#include <limits>

namespace slant::amg {
namespace {

constexpr Real kStrongEdge = 0.25;     // of the point's strongest link; at this anisotropy, iterations double
constexpr Real kOutweighed = 1 + 1e-6; // allows for entries that were once in single precision

// Where a box lies from another: (dx + 1) + 3 (dy + 1) + 9 (dz + 1), which ascends with its number.
using Bearing = std::uint8_t;
constexpr int kDirections = 27, kSameBox = 13, kNowhere = kDirections;

// What the survey looks up.
struct Surroundings {
  Grid whole;
  Places places;
  Spacing spacing;
  const Address *box;               // of each point and ghost; null if one rank has all points
  const std::uint8_t *live_corners; // of each point's box; null unless boxes cross ranks
  int rank;
  bool is_revisited; // so all faces must be strong, and not only the edges of boxes

  SLANT_HD bool has_own_box(Count point) const { return !box || rank_of(box[point]) == rank; }
};

// The live points that share an edge of its box with this one.
SLANT_HD int partners(const BoxGrid &grid, const Surroundings &around, Count point, Grid::Place place) {
  int count = 0;
  for (int axis = 0; axis < 3; ++axis) {
    Grid::Place other = place;
    other.along[axis] ^= 1;
    count += around.live_corners ? around.live_corners[point] >> BoxGrid::corner_of(other) & 1
                                 : grid.live_point_at(other) >= 0;
  }
  return count;
}

SLANT_HD int neighbours(const Grid &grid, Grid::Place place) {
  int count = 0;
  for (int axis = 0; axis < 3; ++axis) count += (place.along[axis] > 0) + (place.along[axis] + 1 < grid.side[axis]);
  return count;
}

// What a lane has seen of a point's links.
struct Neighbourhood {
  Real strongest = 0, weakest = std::numeric_limits<Real>::max(), outgoing = 0, incoming = 0;
  Real to_live_points = 0;
  int faces = 0, edges = 0;
  std::uint32_t directions = 0;
  bool fits = true;
};

// Finds the direction of each entry of a live row, and the set of them for each point. An entry has none unless both
// its points and their boxes are this rank's. Returns whether all points suit boxes.
bool survey_stencil(const Executor &exec, const Links &links, const BoxGrid &grid, Surroundings around,
                    Bearing *direction, std::uint32_t *directions) {
  auto failure = Buffer<int>::zeros(exec, 1);
  int *const has_failed = failure.data();
  const Csr traces = links.traces;
  const Real least_share = around.is_revisited ? kSafeFace : kStrongEdge;
  for_each_team(
      exec, traces.rows, team_size_for(traces.entries, 4 * Count(traces.rows)), SLANT_LAMBDA(Count i, Team team) {
        if (!links.is_live[i] || team.max(*has_failed)) return;
        const Grid::Place here = around.places.of(i);
        Neighbourhood seen;
        team.share(traces.row(i), [&](CsrIndex k) {
          const Index j = traces.column[k];
          const Grid::Place there = around.places.of(j);
          const Real forth = links.weight(i, k), back = links.reverse_weight(i, k);
          const Real mean = around.spacing.as_between_cubes((forth + back) / 2, here, there);
          seen.strongest = std::max(seen.strongest, mean);
          seen.outgoing += forth, seen.incoming += back;
          direction[k] = kNowhere;
          if (!links.is_live[j]) return;
          seen.fits &= forth >= 0;
          seen.to_live_points += forth;
          int towards = 0, steps = 0;
          for (int axis = 2; axis >= 0; --axis) {
            const Index distance = std::abs(there.along[axis] - here.along[axis]);
            seen.fits &= distance <= 1;
            steps += distance > 0;
            towards = 3 * towards + (distance == 1 ? (there.along[axis] >> 1) - (here.along[axis] >> 1) : 0) + 1;
          }
          const bool is_edge = steps == 1 && towards == kSameBox;
          seen.faces += steps == 1, seen.edges += is_edge;
          if (is_edge || (steps == 1 && around.is_revisited)) seen.weakest = std::min(seen.weakest, mean);
          if (links.is_ghost(j) || !around.has_own_box(i) || !around.has_own_box(j)) return;
          direction[k] = Bearing(towards);
          seen.directions |= 1U << towards;
        });
        const Real strongest = team.max(seen.strongest), outgoing = team.sum(seen.outgoing);
        const Real incoming = team.sum(seen.incoming);
        const int edges = team.sum(seen.edges);
        const std::uint32_t all = team.reduce(seen.directions, std::bit_or<>{});
        if (team.lane == 0) directions[i] = all;
        // A missing face is a wall, and so as weak as can be, unless a fixed value lies behind it.
        if (around.is_revisited && team.sum(seen.faces) < neighbours(around.whole, here))
          seen.weakest = std::min(seen.weakest, links.diagonal[i] - team.sum(seen.to_live_points));
        if (!seen.fits || seen.weakest < least_share * strongest || edges != partners(grid, around, i, here) ||
            std::min(outgoing, incoming) > kOutweighed * links.diagonal[i])
          *has_failed = 1;
      });
  return !fetch(exec, has_failed);
}

// Each box has a diagonal entry, even without a live point.
Buffer<std::uint32_t> directions_of_boxes(const Executor &exec, const BoxGrid &grid, const std::uint32_t *of_point) {
  return tabulate<std::uint32_t>(
      exec, grid.coarse.points, SLANT_LAMBDA(Count box) {
        std::uint32_t all = 1U << kSameBox;
        grid.visit_box(Index(box), [&](Index point) { all |= of_point[point]; });
        return all;
      });
}

Pattern stencil_pattern(const Executor &exec, GridShare boxes, const std::uint32_t *directions) {
  Offsets offsets = offsets_of(
      exec, boxes.points, SLANT_LAMBDA(Count box) {
        int count = 0;
        for (int d = 0; d < kDirections; ++d) count += int(directions[box] >> d & 1);
        return count;
      });
  Pattern pattern{boxes.points, std::move(offsets.start), {exec, offsets.total}};
  const CsrIndex *const start = pattern.row_start.data();
  Index *const column = pattern.column.data();
  for_each(
      exec, boxes.points, SLANT_LAMBDA(Count box) {
        CsrIndex next = start[box];
        for (int d = 0; d < kDirections; ++d)
          if (directions[box] >> d & 1)
            column[next++] = Index(box) + boxes.brick.point_at({{d % 3 - 1, d / 3 % 3 - 1, d / 9 - 1}});
      });
  return pattern;
}

// The part of R A P that has directions. A thread takes one position of the blocks in a box's row.
void sum_boxes(const Executor &exec, const BlockCsr &fine, const BoxGrid &grid, const Bearing *direction,
               const std::uint32_t *directions, OwnedBlockCsr &result) {
  const BlockCsr coarse = result.view();
  Scalar *const value = result.value.data();
  const int b = fine.height;
  for_each(
      exec, coarse.rows() * b, SLANT_LAMBDA(Count t) {
        const auto box = Index(t / (b * b));
        const int position = int(t - Count(box) * b * b), r = position / b, c = position % b;
        Scalar sum[kDirections + 1] = {};
        grid.visit_box(box, [&](Index point) {
          const Span row = fine.pattern.row(point);
          for (CsrIndex k = row.begin; k < row.end; ++k) sum[direction[k]] += fine.value[fine.block(row, k)(r, c)];
        });
        const Span row = coarse.pattern.row(box);
        CsrIndex next = row.begin;
        for (int d = 0; d < kDirections; ++d)
          if (directions[box] >> d & 1) value[coarse.block(row, next++)(r, c)] = sum[d];
      });
}

// The entries between live points that sum_boxes() leaves out, at the addresses of their boxes.
Entries entries_without_direction(const Executor &exec, const BlockCsr &a, const Bearing *direction,
                                  const Address *box) {
  const auto is_left_out = SLANT_LAMBDA(CsrIndex k) {
    return direction[k] == kNowhere && box[a.pattern.column[k]] != kNoAddress;
  };
  const auto live_row = SLANT_LAMBDA(Count i) { return box[i] == kNoAddress ? Span{0, 0} : a.pattern.row(i); };
  const Offsets lists = offsets_of(
      exec, a.pattern.rows, SLANT_LAMBDA(Count i) {
        const Span row = live_row(i);
        CsrIndex length = 0;
        for (CsrIndex k = row.begin; k < row.end; ++k) length += is_left_out(k);
        return length;
      });
  const int b = a.height;
  Entries entries{b, b, {exec, lists.total}, {exec, lists.total}, {exec, Count(lists.total) * b * b}};
  const CsrIndex *const start = lists.start.data();
  Address *const row_of = entries.row.data(), *const column_of = entries.column.data();
  Scalar *const value = entries.value.data();
  for_each(
      exec, a.pattern.rows, SLANT_LAMBDA(Count i) {
        const Span row = a.pattern.row(i);
        for (CsrIndex k = row.begin, next = start[i]; next < start[i + 1]; ++k) {
          if (!is_left_out(k)) continue;
          for (int t = 0; t < b * b; ++t) value[Count(next) * b * b + t] = a.value[a.block(row, k)(t / b, t % b)];
          row_of[next] = box[i], column_of[next++] = box[a.pattern.column[k]];
        }
      });
  return entries;
}

} // namespace

Coarsened coarsen_by_boxes(const Context &context, const LevelMatrix &matrix, const Guide &guide) {
  const Executor &exec = context.exec;
  Ranks &ranks = context.ranks;
  const SharedGrid &grid = *guide.grid;
  const Csr traces = matrix.links.traces;
  const int block = matrix.blocks.height;
  const bool is_mostly_unlinked = ranks.total(traces.entries - traces.rows) * block < matrix.size.rows;
  if (is_mostly_unlinked) return {}; // boxes would keep those points too

  const bool is_revisited = block == 1 && context.settings.cycle != Cycle::V;
  SharedGrid coarse = grid_of_boxes(context, grid, block, is_revisited);
  const BoxGrid boxes{grid.shares[ranks.own()], coarse.shares[ranks.own()], matrix.links.is_live};
  const bool is_shared = matrix.size.ranks > 1;
  const Buffer<Address> addresses =
      is_shared ? addresses_of_boxes(exec, matrix.halo, boxes, coarse) : Buffer<Address>();
  auto transfers = std::make_unique<BoxTransfers>(context, boxes, grid.whole, block, addresses.data());
  const Buffer<std::uint8_t> corners =
      transfers->crosses_ranks() ? transfers->live_corners(ranks) : Buffer<std::uint8_t>();

  Buffer<Bearing> direction(exec, traces.entries);
  Buffer<std::uint32_t> directions(exec, traces.rows);
  const OwnedPlaces places(exec, matrix.halo, boxes.fine);
  const Surroundings around{grid.whole,     places.view(), guide.spacing,     addresses.data(),
                            corners.data(), ranks.own(),   guide.is_revisited};
  if (ranks.any(!survey_stencil(exec, matrix.links, boxes, around, direction.data(), directions.data()))) return {};

  directions = directions_of_boxes(exec, boxes, directions.data());
  Bordered sums{{exec, shared(stencil_pattern(exec, boxes.coarse, directions.data())), block, block},
                {ranks.own(), boxes.coarse.points}};
  sum_boxes(exec, matrix.blocks, boxes, direction.data(), directions.data(), sums.local);
  if (is_shared) {
    const Entries others = entries_without_direction(exec, matrix.blocks, direction.data(), addresses.data());
    sums = bordered(exec, ranks, sums.view(), delivered(exec, ranks, others, Owners::OfBoth));
  }
  const Spacing spacing = guide.spacing.of_boxes(grid.whole);
  transfers->below = {{}, std::move(coarse), std::nullopt, is_revisited, spacing};
  return {std::move(transfers), with_diffusion_reduced(exec, ranks, sums, boxes.coarse, guide.spacing, spacing)};
}

} // namespace slant::amg
