// The pattern of the sliced format: which lane takes which block, and its column.
#pragma once

#include "core/buffer.hpp"
#include "mat/sliced/format.hpp"
#include "sparse/csr.hpp"

namespace slant {

struct SliceShape {
  int wanted_steps; // a longer row takes more lanes
  bool wants_codes;
};

class Slices {
public:
  // `graph` has an entry for each block, and a limit of at most kMostSteps * kSliceLanes. Waits for queued work.
  Slices(const Executor &exec, const ShortRows &graph, SliceShape shape);

  SlicesView view() const {
    return {slices_.size(), slices_.data(), lanes_.data(), page_offsets_.data(), codes_.data()};
  }
  // The blocks that there is room for, and how many of them have codes.
  Count slots() const { return steps_ * kSliceLanes; }
  Count coded_slots() const { return 2 * slots() - codes_.size(); }
  Count bytes() const { return slices_.bytes() + lanes_.bytes() + page_offsets_.bytes() + codes_.bytes(); }

private:
  Count steps_ = 0;
  Buffer<Slice> slices_;
  Buffer<SliceLane> lanes_;
  Buffer<Index> page_offsets_;
  Buffer<ColumnCode> codes_;
};

} // namespace slant
