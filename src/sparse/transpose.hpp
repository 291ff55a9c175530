// The pattern of a matrix's transpose, and where each of its entries comes from.
#pragma once

#include "core/buffer.hpp"
#include "sparse/csr.hpp"

namespace slant {

class Transpose {
public:
  // The matrix may be rectangular, and need not have values.
  Transpose(const Executor &exec, const Csr &matrix);

  // Without values.
  Csr pattern() const { return {rows_, cols_, column_.size(), row_start_.data(), column_.data(), nullptr}; }
  // For each entry of the pattern, its position in the matrix.
  const CsrIndex *origin() const { return origin_.data(); }
  // Those of a matrix with the first one's pattern, in the order of pattern().
  Buffer<Scalar> values_of(const Csr &matrix, bool conjugates = false) const;
  Count bytes() const { return row_start_.bytes() + column_.bytes() + origin_.bytes(); }

private:
  Executor exec_;
  Index rows_, cols_;
  Buffer<CsrIndex> row_start_, origin_;
  Buffer<Index> column_;
};

} // namespace slant
