#include "pc/amg/boxes.hpp"

#include "core/team.hpp"

#include <functional>
#include <limits>

namespace slant::amg {
namespace {

constexpr Real kStrongEdge = 0.25;     // of the point's strongest link; at this anisotropy, iterations double
constexpr Real kOutweighed = 1 + 1e-6; // allows for entries that were once in single precision

// Where a box lies from another: (dx + 1) + 3 (dy + 1) + 9 (dz + 1), which ascends with its number.
using Bearing = std::uint8_t;
constexpr int kDirections = 27, kSameBox = 13, kNowhere = kDirections;

struct BoxGrid {
  Grid fine, coarse;
  const bool *is_live;

  // Calls visit(point) for the live points of a box.
  template <class Visit>
  SLANT_HD void visit_box(Index box, const Visit &visit) const {
    const Grid::Place corner = coarse.place_of(box);
    for (int k = 0; k < 8; ++k) {
      const Grid::Place place{
          {2 * corner.along[0] + k % 2, 2 * corner.along[1] + k / 2 % 2, 2 * corner.along[2] + k / 4}};
      if (place.along[0] >= fine.side[0] || place.along[1] >= fine.side[1] || place.along[2] >= fine.side[2]) continue;
      if (const Index point = fine.point_at(place); is_live[point]) visit(point);
    }
  }

  // The live points that share an edge of its box with this one.
  SLANT_HD int partners(Grid::Place place) const {
    int count = 0;
    for (int axis = 0; axis < 3; ++axis) {
      Grid::Place other = place;
      other.along[axis] ^= 1;
      count += other.along[axis] < fine.side[axis] && is_live[fine.point_at(other)];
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
        const Grid::Place here = grid.fine.place_of(Index(i));
        Neighbourhood seen;
        team.share(traces.row(i), [&](CsrIndex k) {
          const Real forth = links.weight(i, k), back = links.reverse_weight(i, k), mean = (forth + back) / 2;
          seen.strongest = std::max(seen.strongest, mean);
          seen.outgoing += forth, seen.incoming += back;
          direction[k] = kNowhere;
          if (!links.is_live[traces.column[k]]) return;
          const Grid::Place there = grid.fine.place_of(traces.column[k]);
          int towards = 0, steps = 0;
          for (int axis = 2; axis >= 0; --axis) {
            const Index distance = std::abs(there.along[axis] - here.along[axis]);
            seen.fits &= distance <= 1 && forth >= 0;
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

// R A P. A thread takes one position of the blocks in a box's row.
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
        const Count middle = g.block(row, lower_bound(g.pattern.column, row, box))(r, c);
        value[middle] = g.value[middle] + moved;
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
      exec, Count(grid.fine.points()) * block, SLANT_LAMBDA(Count t) {
        const Index point = Index(t) / block, field = Index(t) - point * block;
        const Grid::Place place = grid.fine.place_of(point);
        const Index box = grid.coarse.point_at({{place.along[0] / 2, place.along[1] / 2, place.along[2] / 2}});
        const Scalar before = fine[t], correction = coarse[box * block + field];
        fine[t] = grid.is_live[point] ? before + correction : before;
      });
}

class BoxCoarsening final : public Coarsening {
public:
  BoxCoarsening(const Executor &exec, const BoxGrid &grid, int block)
      : exec_(exec), is_live_(exec, grid.is_live, grid.fine.points()), grid_{grid.fine, grid.coarse, is_live_.data()},
        block_(block) {
    below.grid = grid.coarse;
  }

  void restrict(Operation, const Scalar *fine, Scalar *coarse) const override {
    sum_over_boxes(exec_, grid_, block_, fine, coarse);
  }
  void prolong(Operation, const Scalar *coarse, Scalar *fine) const override {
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

Coarsened coarsen_by_boxes(const Executor &exec, const LevelMatrix &matrix, Grid grid) {
  const Grid coarse{{(grid.side[0] + 1) / 2, (grid.side[1] + 1) / 2, (grid.side[2] + 1) / 2}};
  const BoxGrid boxes{grid, coarse, matrix.links.is_live};
  Buffer<Bearing> direction(exec, matrix.links.traces.entries);
  Buffer<std::uint32_t> directions(exec, grid.points());
  if (!survey_stencil(exec, matrix.links, boxes, direction.data(), directions.data())) return {};

  const int block = matrix.blocks.height;
  directions = directions_of_boxes(exec, boxes, directions.data());
  OwnedBlockCsr summed(exec, shared(stencil_pattern(exec, coarse, directions.data())), block, block);
  sum_boxes(exec, matrix.blocks, boxes, direction.data(), directions.data(), summed);
  return {std::make_unique<BoxCoarsening>(exec, boxes, block), with_diffusion_halved(exec, summed)};
}

} // namespace slant::amg
