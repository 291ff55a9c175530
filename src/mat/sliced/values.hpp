// The values of the sliced format, in full or single precision.
#pragma once

#include "core/buffer.hpp"
#include "mat/sliced/slices.hpp"

namespace slant {

class SlicedValues {
public:
  SlicedValues(const Executor &exec, int block, bool has_holes) : exec_(exec), block_(block), has_holes_(has_holes) {}

  // Keeps full precision if single lacks the range. To round, it waits for queued work.
  void fill(const ShortRows &matrix, const Slices &slices, Precision wanted);

  SlicedView view(const Slices &slices) const;
  Precision precision() const { return precision_; }
  Count bytes() const { return values_.bytes() + rounding_.bytes(); }

private:
  Executor exec_;
  int block_;
  bool has_holes_; // in its blocks
  Index rows_ = 0;
  Precision precision_ = Precision::Full;
  Real unit_ = 1;
  Buffer<std::byte> values_;
  Buffer<SingleScalar> rounding_;
};

} // namespace slant
