#include "distributed/shared_grid.hpp"

#include "core/parallel.hpp"

#include <limits>
#include <numeric>

namespace slant {
namespace {

constexpr int kNoRank = -1;

// Of the coordinates in [from, from + length).
Index even_coordinates(Index from, Index length) { return Index((Count(from) + length + 1) / 2 - ceil_div(from, 2)); }

// Among the first points of a share's brick, those whose coordinates are all even.
Index even_points(const GridShare &share, const Grid &of_even_points, Index first_points) {
  const Grid::Place end = share.brick.place_of(first_points);
  Grid::Place even_end{};
  for (int axis = 2; axis >= 0; --axis) {
    even_end.along[axis] = even_coordinates(share.origin.along[axis], end.along[axis]);
    if ((share.origin.along[axis] + end.along[axis]) % 2 == 1) break;
  }
  return of_even_points.point_at(even_end);
}

// For each axis, a rank that lies against the lower face of this one's brick. Edges and corners touch others too.
std::vector<int> lower_neighbours(const Executor &exec, const Csr &own_rows, NumberingView points, Grid brick) {
  Buffer<int> ranks = repeated(exec, 3, kNoRank);
  int *const rank = ranks.data();
  for_each(
      exec, own_rows.rows, SLANT_LAMBDA(Count i) {
        const Span row = own_rows.row(i);
        if (row.size() == 0 || own_rows.column[row.end - 1] < own_rows.rows) return;
        const Grid::Place place = brick.place_of(Index(i));
        int faces = 0, lower_face = -1;
        for (int axis = 0; axis < 3; ++axis) {
          if (brick.side[axis] == 1) continue;
          faces += place.along[axis] == 0 || place.along[axis] == brick.side[axis] - 1;
          if (place.along[axis] == 0) lower_face = axis;
        }
        if (faces == 1 && lower_face >= 0)
          atomic_max(rank + lower_face, rank_of(points.address(own_rows.column[row.end - 1])));
      });
  return ranks.to_host();
}

// Where each rank's brick begins along an axis: behind its lower neighbour. None if those form a ring.
std::optional<std::vector<Count>> stacked(const std::vector<Count> &sides, const std::vector<Count> &lower) {
  std::vector<Count> origins(sides.size());
  for (std::size_t rank = 0; rank < sides.size(); ++rank) {
    std::size_t steps = 0;
    for (Count below = lower[rank]; below != kNoRank; below = lower[below]) {
      if (++steps == sides.size()) return std::nullopt;
      origins[rank] += sides[below];
    }
  }
  return origins;
}

// Collective. None unless the ranks' bricks fill a grid.
std::optional<SharedGrid> in_bricks(const Executor &exec, Ranks &ranks, const Csr &own_rows, NumberingView points,
                                    const std::vector<Count> &sizes) {
  const std::optional<Grid> brick = guess_grid(exec, own_rows, own_rows.rows);
  if (ranks.any(!brick)) return std::nullopt;
  if (!ranks.are_several()) return SharedGrid{*brick, {{{}, *brick, 0, own_rows.rows}}};

  const std::vector<int> lower = lower_neighbours(exec, own_rows, points, *brick);
  SharedGrid grid{{}, std::vector<GridShare>(sizes.size())};
  double volume = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<Count> sides = ranks.gather(brick->side[axis]);
    const auto origins = stacked(sides, ranks.gather(lower[axis]));
    if (!origins) return std::nullopt;
    for (std::size_t rank = 0; rank < sizes.size(); ++rank) {
      const Count end = (*origins)[rank] + sides[rank];
      if (end > std::numeric_limits<Index>::max()) return std::nullopt;
      GridShare &share = grid.shares[rank];
      share.origin.along[axis] = Index((*origins)[rank]), share.brick.side[axis] = Index(sides[rank]);
      share.points = Index(sizes[rank]);
      grid.whole.side[axis] = std::max(grid.whole.side[axis], Index(end));
    }
    volume *= grid.whole.side[axis];
  }
  const GridShare &own = grid.shares[ranks.own()];
  const auto overlaps = [&](const GridShare &other) { return &other != &own && own.overlaps(other); };
  if (ranks.any(std::any_of(grid.shares.begin(), grid.shares.end(), overlaps))) return std::nullopt;
  return volume == std::accumulate(sizes.begin(), sizes.end(), 0.0) ? std::optional(grid) : std::nullopt;
}

} // namespace

bool GridShare::overlaps(const GridShare &other) const {
  for (int axis = 0; axis < 3; ++axis) {
    const Count ahead = Count(other.origin.along[axis]) - origin.along[axis];
    if (ahead >= brick.side[axis] || -ahead >= other.brick.side[axis]) return false;
  }
  return points > 0 && other.points > 0;
}

SharedGrid in_slabs(const Grid &whole, const std::vector<Count> &sizes) {
  const int last_axis = whole.side[2] > 1 ? 2 : whole.side[1] > 1 ? 1 : 0;
  const Count layer = std::array<Count, 3>{1, whole.side[0], Count(whole.side[0]) * whole.side[1]}[last_axis];
  SharedGrid grid{whole, {}};
  Count first = 0;
  for (const Count size : sizes) {
    GridShare &share = grid.shares.emplace_back(GridShare{{}, whole, Index(first % layer), Index(size)});
    share.origin.along[last_axis] = Index(first / layer);
    share.brick.side[last_axis] = Index(ceil_div(share.skipped + size, layer));
    first += size;
  }
  return grid;
}

SharedGrid every_second_point(const SharedGrid &grid) {
  SharedGrid result{{}, {}};
  for (int axis = 0; axis < 3; ++axis) result.whole.side[axis] = even_coordinates(0, grid.whole.side[axis]);
  for (const GridShare &share : grid.shares) {
    GridShare &even = result.shares.emplace_back();
    if (share.points == 0) continue;
    for (int axis = 0; axis < 3; ++axis) {
      even.origin.along[axis] = even_coordinates(0, share.origin.along[axis]);
      even.brick.side[axis] = even_coordinates(share.origin.along[axis], share.brick.side[axis]);
    }
    even.skipped = even_points(share, even.brick, share.skipped);
    even.points = even_points(share, even.brick, share.skipped + share.points) - even.skipped;
  }
  return result;
}

// Of slabs, the thickest shows the strides best.
std::optional<SharedGrid> guess_shared_grid(const Executor &exec, Ranks &ranks, const Csr &own_rows,
                                            NumberingView points) {
  const std::vector<Count> sizes = ranks.gather(own_rows.rows);
  if (auto grid = in_bricks(exec, ranks, own_rows, points, sizes); grid || !ranks.are_several()) return grid;
  const bool is_thickest = std::max_element(sizes.begin(), sizes.end()) - sizes.begin() == ranks.own();
  const Count total = std::accumulate(sizes.begin(), sizes.end(), Count(0));
  const Grid guess = is_thickest ? guess_grid(exec, own_rows, total).value_or(Grid{}) : Grid{};
  const auto [x, y, z] = ranks.totals(guess.side[0], guess.side[1], guess.side[2]);
  if (x == 0) return std::nullopt;
  return in_slabs({{Index(x), Index(y), Index(z)}}, sizes);
}

} // namespace slant
