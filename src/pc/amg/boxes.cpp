#include "pc/amg/boxes.hpp"

#include "core/team.hpp"
#include "pc/amg/gathering.hpp"

#include <functional>
#include <limits>
#include <numeric>

namespace slant::amg {
namespace {

constexpr Real kStrongEdge = 0.25;     // of the point's strongest link; at this anisotropy, iterations double
constexpr Real kOutweighed = 1 + 1e-6; // allows for entries that were once in single precision
// Of the links. If more cross ranks, the shares are so thin that boxes would not halve every axis.
constexpr double kMostCrossing = 0.2;

// Where a box lies from another: (dx + 1) + 3 (dy + 1) + 9 (dz + 1), which ascends with its number.
using Bearing = std::uint8_t;
constexpr int kDirections = 27, kSameBox = 13, kNowhere = kDirections;

struct BoxGrid {
  Grid fine, coarse;
  Index points; // that this rank has of the fine grid
  const bool *is_live;

  SLANT_HD Grid::Place place_of(Count point) const { return fine.place_of(Index(point) + fine.skipped); }
  SLANT_HD Index box_of(Count point) const {
    const Grid::Place place = place_of(point);
    return coarse.point_at({{place.along[0] / 2, place.along[1] / 2, place.along[2] / 2}});
  }
  // Negative if there is none.
  SLANT_HD Index live_point_at(Grid::Place place) const {
    if (place.along[0] >= fine.side[0] || place.along[1] >= fine.side[1]) return -1;
    const Index point = fine.point_at(place) - fine.skipped;
    return point >= 0 && point < points && is_live[point] ? point : -1;
  }

  // Calls visit(point) for the live points of a box.
  template <class Visit>
  SLANT_HD void visit_box(Index box, const Visit &visit) const {
    const Grid::Place corner = coarse.place_of(box);
    for (int k = 0; k < 8; ++k) {
      const Grid::Place place{
          {2 * corner.along[0] + k % 2, 2 * corner.along[1] + k / 2 % 2, 2 * corner.along[2] + k / 4}};
      if (const Index point = live_point_at(place); point >= 0) visit(point);
    }
  }

  // The live points that share an edge of its box with this one.
  SLANT_HD int partners(Grid::Place place) const {
    int count = 0;
    for (int axis = 0; axis < 3; ++axis) {
      Grid::Place other = place;
      other.along[axis] ^= 1;
      count += live_point_at(other) >= 0;
    }
    return count;
  }
};

// What a lane has seen of a point's links.
struct Neighbourhood {
  Real strongest = 0, weakest_edge = std::numeric_limits<Real>::max(), outgoing = 0, incoming = 0;
  int edges = 0;
  std::uint32_t directions = 0;
  bool fits = true;
};

// Finds the direction of each entry of a live row, and the set of them for each point. Returns whether boxes suit.
bool survey_stencil(const Executor &exec, const Links &links, const BoxGrid &grid, Bearing *direction,
                    std::uint32_t *directions) {
  auto flag = Buffer<int>::zeros(exec, 1);
  int *const has_failed = flag.data();
  const Csr traces = links.traces;
  for_each_team(
      exec, traces.rows, team_size_for(traces.entries, 4 * Count(traces.rows)), SLANT_LAMBDA(Count i, Team team) {
        if (!links.is_live[i] || team.max(*has_failed)) return;
        const Grid::Place here = grid.place_of(i);
        Neighbourhood seen;
        team.share(traces.row(i), [&](CsrIndex k) {
          const Real forth = links.weight(i, k), back = links.reverse_weight(i, k), mean = (forth + back) / 2;
          seen.strongest = std::max(seen.strongest, mean);
          seen.outgoing += forth, seen.incoming += back;
          direction[k] = kNowhere;
          if (!links.is_live[traces.column[k]]) return;
          seen.fits &= forth >= 0;
          if (links.is_ghost(traces.column[k])) return;
          const Grid::Place there = grid.place_of(traces.column[k]);
          int towards = 0, steps = 0;
          for (int axis = 2; axis >= 0; --axis) {
            const Index distance = std::abs(there.along[axis] - here.along[axis]);
            seen.fits &= distance <= 1;
            steps += distance > 0;
            towards = 3 * towards + (distance == 1 ? there.along[axis] / 2 - here.along[axis] / 2 : 0) + 1;
          }
          direction[k] = Bearing(towards);
          seen.directions |= 1U << towards;
          if (steps == 1 && towards == kSameBox) ++seen.edges, seen.weakest_edge = std::min(seen.weakest_edge, mean);
        });
        const Real strongest = team.max(seen.strongest), outgoing = team.sum(seen.outgoing);
        const Real incoming = team.sum(seen.incoming);
        const int edges = team.sum(seen.edges);
        const std::uint32_t all = team.reduce(seen.directions, std::bit_or<>{});
        if (team.lane == 0) directions[i] = all;
        if (!seen.fits || seen.weakest_edge < kStrongEdge * strongest || edges != grid.partners(here) ||
            std::min(outgoing, incoming) > kOutweighed * links.diagonal[i])
          *has_failed = 1;
      });
  return !fetch(exec, has_failed);
}

// Each box has a diagonal entry, even without a live point.
Buffer<std::uint32_t> directions_of_boxes(const Executor &exec, const BoxGrid &grid, const std::uint32_t *of_point) {
  return tabulate<std::uint32_t>(
      exec, grid.coarse.points(), SLANT_LAMBDA(Count box) {
        std::uint32_t all = 1U << kSameBox;
        grid.visit_box(Index(box), [&](Index point) { all |= of_point[point]; });
        return all;
      });
}

Pattern stencil_pattern(const Executor &exec, Grid grid, const std::uint32_t *directions) {
  Offsets offsets = offsets_of(
      exec, grid.points(), SLANT_LAMBDA(Count box) {
        int count = 0;
        for (int d = 0; d < kDirections; ++d) count += int(directions[box] >> d & 1);
        return count;
      });
  Pattern pattern{grid.points(), std::move(offsets.start), {exec, offsets.total}};
  const CsrIndex *const start = pattern.row_start.data();
  Index *const column = pattern.column.data();
  for_each(
      exec, grid.points(), SLANT_LAMBDA(Count box) {
        CsrIndex next = start[box];
        for (int d = 0; d < kDirections; ++d)
          if (directions[box] >> d & 1)
            column[next++] = Index(box) + grid.point_at({{d % 3 - 1, d / 3 % 3 - 1, d / 9 - 1}});
      });
  return pattern;
}

// The corner of R A P. A thread takes one position of the blocks in a box's row.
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

// The border of R A P, as the entries of A's that are to be summed.
Entries border_of_boxes(const Executor &exec, const LevelMatrix &matrix, const BoxGrid &grid) {
  const NumberingView points = matrix.halo.points().view();
  Buffer<Address> boxes = tabulate<Address>(
      exec, points.size(), SLANT_LAMBDA(Count i) {
        return i < grid.points && grid.is_live[i] ? address_of(points.rank, grid.box_of(i)) : Address(kNoAddress);
      });
  matrix.halo.fill(boxes.data());
  Entries border = outside_entries(exec, {matrix.bordered_blocks, points, points});
  const Address *const box = boxes.data();
  Address *const row = border.row.data(), *const column = border.column.data();
  for_each(
      exec, border.size(),
      SLANT_LAMBDA(Count k) { row[k] = box[points.number(row[k])], column[k] = box[points.number(column[k])]; });
  return picked(
      exec, border,
      select<CsrIndex>(
          exec, border.size(), SLANT_LAMBDA(Count k) { return row[k] != kNoAddress && column[k] != kNoAddress; }));
}

// The smaller in size, or zero if their signs differ.
SLANT_HD Real minmod(Real a, Real b) { return std::max(std::min(a, b), std::min(std::max(a, b), Real(0))); }
template <class T>
SLANT_HD Complex<T> minmod(Complex<T> a, Complex<T> b) {
  return {minmod(a.re, b.re), minmod(a.im, b.im)};
}

// Moves half of what is common to an entry and its mirror images to the diagonal block. That keeps each row's sum,
// and the matrix's symmetry.
OwnedBlockCsr with_diffusion_halved(const Executor &exec, const OwnedBlockCsr &summed) {
  const BlockCsr g = summed.view();
  const int b = g.height;
  OwnedBlockCsr halved(exec, summed.pattern, b, b);
  Scalar *const value = halved.value.data();
  for_each(
      exec, g.rows() * b, SLANT_LAMBDA(Count t) {
        const auto box = Index(t / (b * b));
        const int position = int(t - Count(box) * b * b), r = position / b, c = position % b;
        const Span row = g.pattern.row(box);
        const auto both_ways = [&](BlockCsr::Block at) { return minmod(g.value[at(r, c)], g.value[at(c, r)]); };
        Scalar moved = 0;
        for (CsrIndex k = row.begin; k < row.end; ++k) {
          if (g.pattern.column[k] == box) continue;
          const Span other = g.pattern.row(g.pattern.column[k]);
          const CsrIndex mirror = find(g.pattern.column, other, box, row.end - 1 - k);
          const auto own = g.block(row, k);
          const Scalar half =
              mirror < 0 ? Scalar(0) : minmod(both_ways(own), both_ways(g.block(other, mirror))) * Real(0.5);
          value[own(r, c)] = g.value[own(r, c)] - half;
          moved += half;
        }
        const CsrIndex middle = find(g.pattern.column, row, box, row.size() / 2); // which a ghost row lacks
        if (middle >= 0) value[g.block(row, middle)(r, c)] = g.value[g.block(row, middle)(r, c)] + moved;
      });
  return halved;
}

void sum_over_boxes(const Executor &exec, const BoxGrid &grid, int block, const Scalar *fine, Scalar *coarse) {
  for_each(
      exec, Count(grid.coarse.points()) * block, SLANT_LAMBDA(Count t) {
        const Index box = Index(t) / block, field = Index(t) - box * block;
        Scalar sum = 0;
        grid.visit_box(box, [&](Index point) { sum += load_early(fine + point * block + field); });
        coarse[t] = sum;
      });
}

void spread_over_boxes(const Executor &exec, const BoxGrid &grid, int block, const Scalar *coarse, Scalar *fine) {
  if (!exec.on_device())
    return for_each(
        exec, Count(grid.coarse.points()) * block, SLANT_LAMBDA(Count t) {
          const Index box = Index(t) / block, field = Index(t) - box * block;
          grid.visit_box(box, [&](Index point) { fine[point * block + field] += coarse[t]; });
        });
  // The GPU divides quickly, and wants neighbouring threads on neighbouring rows.
  for_each(
      exec, Count(grid.points) * block, SLANT_LAMBDA(Count t) {
        const Index point = Index(t) / block, field = Index(t) - point * block;
        const Scalar before = fine[t], correction = coarse[grid.box_of(point) * block + field];
        fine[t] = grid.is_live[point] ? before + correction : before;
      });
}

class BoxCoarsening final : public Coarsening {
public:
  BoxCoarsening(const Executor &exec, const BoxGrid &grid, int block)
      : exec_(exec),
        is_live_(exec, grid.is_live, grid.points), grid_{grid.fine, grid.coarse, grid.points, is_live_.data()},
        block_(block) {
    below.grid = grid.coarse;
  }

  void restrict(Operation, const Scalar *fine, Scalar *coarse) override {
    sum_over_boxes(exec_, grid_, block_, fine, coarse);
  }
  void prolong(Operation, const Scalar *coarse, Scalar *fine) override {
    spread_over_boxes(exec_, grid_, block_, coarse, fine);
  }

  std::string describe() const override {
    const Index *const side = grid_.fine.side;
    return "boxes on " + std::to_string(side[0]) + "x" + std::to_string(side[1]) + "x" + std::to_string(side[2]);
  }
  Count entries() const override { return 2 * is_live_.size() * block_; }
  Count bytes() const override { return is_live_.bytes(); }

private:
  Executor exec_;
  Buffer<bool> is_live_;
  BoxGrid grid_;
  int block_;
};

} // namespace

std::optional<Grid> find_grid(const Context &context, const Csr &own_rows) {
  Ranks &ranks = context.ranks;
  std::optional<Grid> grid = guess_grid(context.exec, own_rows);
  if (ranks.any(!grid)) return std::nullopt;
  if (!ranks.any(grid->points() != own_rows.rows)) return grid;
  if (!ranks.are_several()) return std::nullopt;
  const std::vector<Count> shares = ranks.gather(own_rows.rows);
  return guess_grid(context.exec, own_rows, std::accumulate(shares.begin(), shares.begin() + ranks.own(), Count(0)));
}

Coarsened coarsen_by_boxes(const Context &context, const LevelMatrix &matrix, Grid grid) {
  const Executor &exec = context.exec;
  const Csr traces = matrix.links.traces;
  const int block = matrix.blocks.height;
  const Grid coarse{{(grid.side[0] + 1) / 2, (grid.side[1] + 1) / 2, (grid.side[2] + 1) / 2}};
  const auto links = double(context.ranks.total(traces.entries - traces.rows));
  const auto crossing = double(context.ranks.total(matrix.bordered_traces.entries - traces.entries));
  const bool is_mostly_unlinked = links * block < double(matrix.size.rows); // boxes would keep those points too
  if (is_mostly_unlinked || crossing > kMostCrossing * links) return {};
  if (plan_gathering(context, coarse.points(), block).moves_points) return {};

  const BoxGrid boxes{grid, coarse, traces.rows, matrix.links.is_live};
  Buffer<Bearing> direction(exec, traces.entries);
  Buffer<std::uint32_t> directions(exec, traces.rows);
  if (context.ranks.any(!survey_stencil(exec, matrix.links, boxes, direction.data(), directions.data()))) return {};

  directions = directions_of_boxes(exec, boxes, directions.data());
  Bordered sums{{exec, shared(stencil_pattern(exec, coarse, directions.data())), block, block},
                {context.ranks.own(), coarse.points()}};
  sum_boxes(exec, matrix.blocks, boxes, direction.data(), directions.data(), sums.local);
  if (!matrix.halo.is_idle()) sums = bordered(exec, context.ranks, sums.view(), border_of_boxes(exec, matrix, boxes));
  return {std::make_unique<BoxCoarsening>(exec, boxes, block), {with_diffusion_halved(exec, sums.local), sums.points}};
}

} // namespace slant::amg
