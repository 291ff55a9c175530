// Recognises the pattern of a stencil on a grid of up to three dimensions, and cuts the grid into boxes.
#pragma once

#include "core/executor.hpp"
#include "sparse/csr.hpp"

#include <optional>

namespace slant {

struct Boxes {
  Index line, plane;  // the points in one line and one plane of the grid
  Index side[3];      // of a box
  Index across, down; // the boxes along a line, and along the lines of a plane

  // Boxes are numbered in the order of the grid.
  SLANT_HD Index box_of(Index point) const {
    const Index x = point % plane % line, y = point % plane / line, z = point / plane;
    return x / side[0] + across * (y / side[1] + down * (z / side[2]));
  }
};

// Boxes of at most `size` points, judged from a sample of rows; none if they would cut too many edges.
std::optional<Boxes> find_boxes(const Executor &exec, const Csr &graph, Index size);

} // namespace slant
