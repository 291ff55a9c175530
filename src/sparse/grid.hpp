// Recognises the pattern of a stencil on a grid of up to three dimensions, and cuts the grid into boxes.
#pragma once

#include "core/executor.hpp"
#include "sparse/csr.hpp"

#include <optional>

namespace slant {

// Points in natural order, the first axis fastest.
struct Grid {
  struct Place {
    Index along[3];
  };

  Index side[3];

  SLANT_HD Place place_of(Index point) const {
    const Index line = point / side[0], plane = line / side[1];
    return {{point - line * side[0], line - plane * side[1], plane}};
  }
  SLANT_HD Index point_at(Place place) const {
    return place.along[0] + side[0] * (place.along[1] + side[1] * place.along[2]);
  }
};

// A grid of so many points, of which the graph has consecutive ones, as a sample of its rows suggests it. Other rows
// may not fit it. Columns past its rows are ignored.
std::optional<Grid> guess_grid(const Executor &exec, const Csr &graph, Count points);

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
