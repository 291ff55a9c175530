// All that the sweeps need to know of a pattern. kernels.hpp defines the terms.
#pragma once

#include "pc/sweep/kernels.hpp"
#include "pc/sweep/ordering.hpp"
#include "sparse/graph.hpp"

namespace slant {

// What becomes of the entries that join two domains.
enum class Coupling {
  Wait,           // they are part of the triangles
  LagInTriangles, // each triangle reads them from an earlier sweep in its own direction
  LagInBackward   // the backward sweep reads them all from the forward one's result
};

struct Schedule {
  Coupling coupling = Coupling::Wait;
  Index points = 0, largest_tile = 0, longest = 0;
  Index tiles_at_once = 0; // that do not wait for each other, on average
  Buffer<Tile> tiles;
  OwnedCsr neighbours; // of the tiles
  Buffer<Index> place; // by point of the graph
  Buffer<Index> unknown;
  Buffer<Slot> level;
  Buffer<CsrIndex> start; // by place, of the outer entries forward and backward, then of the inner ones
  Buffer<Index> outer_column;
  Buffer<Slot> inner_slot;
  Buffer<CsrIndex> destination; // by entry of the graph; -1 on the diagonal

  Count entries() const { return outer_column.size() + inner_slot.size(); }
  // The levels in the longest chain of tiles that wait for each other.
  Count depth(const Executor &exec) const;
  // The points of the graph, sorted by how deep in such a chain they lie. Each comes after those that it waits for.
  Buffer<CsrIndex> points_by_depth(const Executor &exec) const;
};

// With `is_ordered`, the graph is numbered by the ordering's positions already; vectors never are.
Schedule schedule_sweeps(const Executor &exec, const Csr &graph, const Ordering &ordering, Coupling coupling,
                         bool is_ordered);

} // namespace slant
