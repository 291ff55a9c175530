// The boxes of a grid, and the way of vectors between them and their points. The boxes are the same on any number of
// ranks, so a box and its points may lie on different ones.
#pragma once

#include "distributed/exchange.hpp"
#include "distributed/shared_grid.hpp"
#include "pc/amg/coarsening.hpp"
#include "pc/amg/settings.hpp"

namespace slant::amg {

// One rank's points and boxes.
struct BoxGrid {
  GridShare fine, coarse;
  const bool *is_live;

  SLANT_HD static Grid::Place box_around(Grid::Place place) {
    return {{place.along[0] >> 1, place.along[1] >> 1, place.along[2] >> 1}};
  }
  // Which of the eight corners of its box a place is.
  SLANT_HD static int corner_of(Grid::Place place) {
    return (place.along[0] & 1) + 2 * (place.along[1] & 1) + 4 * (place.along[2] & 1);
  }
  // Both are negative if this rank has none.
  SLANT_HD Index box_at(Grid::Place place) const { return coarse.point_at(box_around(place)); }
  SLANT_HD Index live_point_at(Grid::Place place) const {
    const Index point = fine.point_at(place);
    return point >= 0 && is_live[point] ? point : -1;
  }

  // Calls visit(point) for this rank's live points of one of its boxes.
  template <class Visit>
  SLANT_HD void visit_box(Index box, const Visit &visit) const {
    const Grid::Place corner = coarse.place_of(box);
    for (int k = 0; k < 8; ++k) {
      const Grid::Place place{
          {2 * corner.along[0] + k % 2, 2 * corner.along[1] + k / 2 % 2, 2 * corner.along[2] + k / 4}};
      if (const Index point = live_point_at(place); point >= 0) visit(point);
    }
  }
};

// Collective. The box of each point and ghost, or kNoAddress unless it is live.
Buffer<Address> addresses_of_boxes(const Executor &exec, const Halo &halo, const BoxGrid &grid,
                                   const SharedGrid &coarse);

// P is constant on each box. All that is not const is collective.
class BoxTransfers final : public Coarsening {
public:
  // `boxes` has their addresses, or is null if one rank has all points.
  BoxTransfers(const Context &context, const BoxGrid &grid, const Grid &whole, int block, const Address *boxes);

  // Whether some rank has a point of another's box.
  bool crosses_ranks() const { return restriction_.has_value(); }
  // For each point, a bit for each corner of its box that is live, on whichever rank.
  Buffer<std::uint8_t> live_corners(Ranks &ranks);

  void restrict(Operation, const Scalar *fine, Scalar *coarse) override;
  void prolong(Operation, const Scalar *coarse, Scalar *fine) override;

  std::string describe() const override;
  Count entries() const override { return 2 * is_live_.size() * block_; }
  Count bytes() const override;

private:
  Executor exec_;
  Buffer<bool> is_live_;
  BoxGrid grid_;
  Grid whole_;
  int block_;
  std::optional<Exchange> restriction_, prolongation_;
};

} // namespace slant::amg
