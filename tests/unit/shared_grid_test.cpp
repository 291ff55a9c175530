// The shares of a grid that has more points than 32 bits can number.
#include "distributed/shared_grid.hpp"
#include "support.hpp"

namespace slant::test {
namespace {

Count in_natural_order(const Grid &grid, Grid::Place place) {
  return place.along[0] + grid.side[0] * (place.along[1] + Count(grid.side[1]) * place.along[2]);
}

void expect_slabs_to_fill(const SharedGrid &grid) {
  Count first = 0;
  for (const GridShare &share : grid.shares) {
    if (share.points == 0) continue;
    for (const Index point : {0, share.points / 2, share.points - 1}) {
      ASSERT_EQ(in_natural_order(grid.whole, share.place_of(point)), first + point);
      ASSERT_EQ(share.point_at(share.place_of(point)), point);
    }
    first += share.points;
  }
  EXPECT_EQ(first, Count(grid.whole.side[0]) * grid.whole.side[1] * grid.whole.side[2]);
}

TEST(SharedGrid, SlabsOfBillionsOfPointsStaySlabsOnEveryLevel) {
  constexpr Count kRanks = 1000;
  for (const Grid whole : {Grid{{2049, 2051, 2047}}, Grid{{100003, 99999, 1}}}) {
    const Count total = Count(whole.side[0]) * whole.side[1] * whole.side[2];
    ASSERT_GT(total, Count(1) << 33);
    std::vector<Count> sizes(kRanks, total / kRanks);
    sizes.back() += total % kRanks;
    for (SharedGrid grid = in_slabs(whole, sizes); grid.whole.side[0] > 1; grid = every_second_point(grid))
      expect_slabs_to_fill(grid);
  }
}

} // namespace
} // namespace slant::test
