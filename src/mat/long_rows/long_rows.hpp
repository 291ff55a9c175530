// A copy of the rows that ShortRows leaves out, such as a constraint that couples every unknown.
#pragma once

#include "core/buffer.hpp"
#include "mat/long_rows/kernels.hpp"

namespace slant {

class LongRows {
public:
  LongRows(const Executor &exec, const ShortRows &matrix);

  // Allocates the copy on the first call.
  void fill(const Csr &matrix);
  // y += scale A x
  void add_product(const Product &product);

  Count entries() const { return entries_; }
  Count bytes() const;

private:
  Executor exec_;
  Count entries_ = 0;
  Buffer<Chunk> chunks_;
  Buffer<Index> columns_;
  Buffer<Scalar> values_, partial_sums_;
  Buffer<unsigned> tickets_;
};

} // namespace slant
