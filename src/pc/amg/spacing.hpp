// The sizes of the cells of a level's grid. They are cubes of side one, except that an odd side leaves the last layer
// of boxes thinner, on all levels below.
#pragma once

#include "sparse/grid.hpp"

#include <algorithm>

namespace slant::amg {

class Spacing {
public:
  // Of the level below, if this is the spacing of these points.
  Spacing of_boxes(const Grid &points) const {
    Spacing boxes;
    for (int axis = 0; axis < 3; ++axis) {
      const Index last = points.side[axis] - 1;
      const Real last_box = (width(axis, last) + Real(last % 2)) / 2;
      if (last >= 2 && last_box < 1) boxes.thin_layer_[axis] = last / 2, boxes.thin_width_[axis] = last_box;
    }
    return boxes;
  }

  SLANT_HD bool is_uniform() const { return thin_layer_[0] < 0 && thin_layer_[1] < 0 && thin_layer_[2] < 0; }
  // From the centres of the layer before.
  SLANT_HD Real distance_to(int axis, Index layer) const { return (1 + width(axis, layer)) / 2; }

  // What a link between two neighbours would weigh if they were cubes. It goes with their area over their distance.
  SLANT_HD Real as_between_cubes(Real weight, Grid::Place here, Grid::Place there) const {
    if (is_uniform()) return weight;
    Real area = 1, distance = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const Index layer = std::max(here.along[axis], there.along[axis]);
      if (here.along[axis] == there.along[axis]) area *= width(axis, layer);
      else distance *= distance_to(axis, layer);
    }
    return weight * distance / area;
  }

private:
  SLANT_HD Real width(int axis, Index layer) const { return layer == thin_layer_[axis] ? thin_width_[axis] : 1; }

  Index thin_layer_[3] = {-1, -1, -1};
  Real thin_width_[3] = {1, 1, 1};
};

} // namespace slant::amg
