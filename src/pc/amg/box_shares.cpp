#include "pc/amg/box_shares.hpp"

#include "pc/amg/gathering.hpp"

#include <algorithm>

namespace slant::amg {
namespace {

constexpr Index kThickShare = 8; // layers, since a cut moves by up to one

Count volume_of(const Grid &grid) { return Count(grid.side[0]) * grid.side[1] * grid.side[2]; }

bool has_thick_shares(const SharedGrid &grid) {
  for (const GridShare &share : grid.shares)
    for (int axis = 0; axis < 3 && share.points > 0; ++axis)
      if (share.brick.side[axis] < std::min(kThickShare, grid.whole.side[axis])) return false;
  return true;
}

// Of the two ranks that share a box, the one gets it that leaves an even cut.
SharedGrid bricks_with_even_cuts(const SharedGrid &fine, const Grid &boxes) {
  SharedGrid result{boxes, {}};
  for (const GridShare &share : fine.shares) {
    GridShare &moved = result.shares.emplace_back();
    if (share.points == 0) continue;
    for (int axis = 0; axis < 3; ++axis) {
      const auto cut_at = [&](Index cut) {
        return cut == fine.whole.side[axis] ? boxes.side[axis] : cut % 2 == 0 ? cut / 2 : (cut + 1) / 4 * 2;
      };
      moved.origin.along[axis] = cut_at(share.origin.along[axis]);
      moved.brick.side[axis] = cut_at(share.origin.along[axis] + share.brick.side[axis]) - moved.origin.along[axis];
    }
    moved.points = Index(volume_of(moved.brick));
  }
  return result;
}

SharedGrid slabs_with_even_cuts(const SharedGrid &boxes) {
  const Index *const side = boxes.whole.side;
  const Count layer = Count(side[0]) * (side[2] > 1 ? side[1] : 1), total = volume_of(boxes.whole);
  std::vector<Count> sizes;
  Count end = 0, last_cut = 0;
  for (const GridShare &share : boxes.shares) {
    end += share.points;
    const Count cut = end == total ? total : std::min((end + layer) / (2 * layer) * 2 * layer, total);
    sizes.push_back(cut - std::exchange(last_cut, cut));
  }
  return in_slabs(boxes.whole, sizes);
}

SharedGrid before_gathering(const SharedGrid &fine) {
  SharedGrid boxes = every_second_point(fine);
  if (!has_thick_shares(boxes)) return boxes;
  const auto is_brick = [](const GridShare &share) {
    return share.points == 0 || share.points == volume_of(share.brick);
  };
  return std::all_of(fine.shares.begin(), fine.shares.end(), is_brick) ? bricks_with_even_cuts(fine, boxes.whole)
                                                                       : slabs_with_even_cuts(boxes);
}

} // namespace

// The slabs of a gathered level have the sizes of the plan for any shares.
SharedGrid grid_of_boxes(const Context &context, const SharedGrid &fine, int block, bool is_revisited) {
  SharedGrid boxes = before_gathering(fine);
  const Gathering gathering = plan_gathering(context, boxes.shares[context.ranks.own()].points, block, is_revisited);
  if (!gathering.moves_points) return boxes;
  std::vector<Count> sizes(boxes.shares.size());
  for (std::size_t rank = 0; rank < sizes.size(); ++rank)
    sizes[rank_of(gathering.first[rank])] += boxes.shares[rank].points;
  return in_slabs(boxes.whole, sizes);
}

} // namespace slant::amg
