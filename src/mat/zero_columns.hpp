// The columns that hold nothing but stored zeros. Formats with holes treat a stored zero as a hole, so an Inf or NaN
// that meets such a column would vanish from the product, and a solver would never see it.
#pragma once

#include "core/buffer.hpp"
#include "core/product.hpp"
#include "sparse/csr.hpp"

namespace slant {

class ZeroColumns {
public:
  // Costs one look at the main diagonal, if that has no zero. Waits for queued work.
  ZeroColumns(const Executor &exec, const Csr &matrix);

  bool are_absent() const { return entries_.size() == 0; }
  // Adds their share to y, which is zero for a finite x.
  void add_product(const Product &product) const;
  Count bytes() const { return entries_.bytes(); }

  struct Entry {
    Index row, column;
  };

private:
  Executor exec_;
  Buffer<Entry> entries_;
};

} // namespace slant
