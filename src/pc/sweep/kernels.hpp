// One triangular sweep, out = start - T out, over rows that were scaled so that their pivots are the identity.
//
// Points are stored by tile, and within a tile by dependency level; a point's place is its number in that order.
// The forward sweep reads a vector in the user's numbering and writes one by place. The backward sweep does the
// reverse.
#pragma once

#include "core/executor.hpp"

namespace slant {

inline constexpr int kSweepThreads = 512; // at most, in a block
inline constexpr int kLargestTile = 2048; // rows, whose results lie in shared memory; also the largest pivot block

using Slot = std::uint16_t; // a place counted from the start of its tile, or a level

struct Tile {
  Index begin, size;
  Index longest[2];      // the most inner entries of a point, forward and backward
  CsrIndex neighbour[3]; // where its earlier neighbours begin, where the later ones do, and where they end
};

// The rows' order, and which wait for which.
struct SweepOrder {
  Index tiles, tiles_at_once, largest_tile, longest;
  const Tile *tile;
  const Index *neighbour;
  const Slot *level;    // by place
  const Index *unknown; // by place: the point in the user's vectors
};

// One triangle. An inner entry refers to a slot of its own tile. An outer one refers to point c of `out`, which an
// earlier tile writes, or as ~c to point c of `lagged`. Both kinds number one array of blocks, each stored by columns.
struct SweepEntries {
  const CsrIndex *outer_start, *inner_start;
  const Index *outer_column;
  const Slot *inner_slot; // from the first inner entry of either direction
  CsrIndex first_inner;
};

struct SweepValues {
  int block;
  Precision precision;
  const void *value;
  const Scalar *inverse_pivot;
  Real scale;
};

// A forward sweep starts from inverse_pivot * in, and a backward one from scale * in. So does a forward one without
// pivots, whose `in` is by place and may be `out`.
struct SweepVectors {
  const Scalar *in;
  const Scalar *lagged; // null stands for zeros
  Scalar *out;
};

// The device numbers its sweeps itself, so that a CUDA graph can replay them. Both start as zeros.
struct SweepProgress {
  unsigned long long *counter; // the sweeps so far in the upper half, and this one's tickets in the lower
  unsigned *written;           // by tile: the last sweep that wrote it
};

struct Sweep : SweepOrder, SweepEntries, SweepValues, SweepVectors, SweepProgress {
  bool backward;
};

namespace host {
void sweep(const Sweep &sweep);
}
namespace device {
void sweep(const Sweep &sweep);
}

} // namespace slant
