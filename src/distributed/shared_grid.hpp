// A grid whose points lie on several ranks, as in a DMDA or in slabs of the natural order. Places are those of the
// whole grid, which may have more points than an Index can number.
#pragma once

#include "distributed/numbering.hpp"
#include "sparse/grid.hpp"

namespace slant {

// What one rank has of a grid: consecutive points in the natural order of a brick.
struct GridShare {
  Grid::Place origin{};
  Grid brick{{0, 1, 1}};
  Index skipped = 0, points = 0;

  SLANT_HD Grid::Place place_of(Count point) const {
    Grid::Place place = brick.place_of(Index(point) + skipped);
    for (int axis = 0; axis < 3; ++axis) place.along[axis] += origin.along[axis];
    return place;
  }
  // Negative if the share lacks it.
  SLANT_HD Index point_at(Grid::Place place) const {
    for (int axis = 0; axis < 3; ++axis) {
      place.along[axis] -= origin.along[axis];
      if (std::uint32_t(place.along[axis]) >= std::uint32_t(brick.side[axis])) return -1;
    }
    const Index point = brick.point_at(place) - skipped;
    return point < points ? point : -1;
  }

  // Whether their bricks do. An empty share has none.
  bool overlaps(const GridShare &other) const;
};

struct SharedGrid {
  Grid whole;
  std::vector<GridShare> shares; // by rank
};

// The natural order, cut into shares of these sizes.
SharedGrid in_slabs(const Grid &whole, const std::vector<Count> &sizes);

// The points whose coordinates are all even, at half those coordinates. Each stays on its rank.
SharedGrid every_second_point(const SharedGrid &grid);

// Collective. The grid that a sample of rows suggests, if the ranks seem to have bricks of it, in any order, or slabs.
// Other rows may not fit it. `points` numbers the columns.
std::optional<SharedGrid> guess_shared_grid(const Executor &exec, Ranks &ranks, const Csr &own_rows,
                                            NumberingView points);

} // namespace slant
