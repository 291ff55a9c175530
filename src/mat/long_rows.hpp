// The rows that ShortRows leaves out, such as a constraint that couples every unknown. They are cut into chunks, so
// that the whole GPU works on them.
#pragma once

#include "core/buffer.hpp"
#include "mat/diagonal/format.hpp"

namespace slant {

class LongRows {
public:
  LongRows(const Executor &exec, const ShortRows &matrix);

  // Allocates the copy on the first call.
  void fill(const Csr &matrix);
  // y += scale A x
  void add_product(const Product &product);
  void add_product_with_one_vector(const Product &product);

  Count entries() const { return entries_; }
  Count bytes() const;

private:
  Executor exec_;
  Count entries_ = 0;
  Buffer<Index> chunk_row_;
  Buffer<CsrIndex> chunk_start_, chunk_source_; // in the copy, and in the CSR arrays
  Buffer<Index> columns_;
  Buffer<Scalar> values_, chunk_sums_;
};

} // namespace slant
