// The columns and rows that hold nothing but stored zeros. The packed format takes a stored zero for padding, so an Inf
// or NaN that meets such a line would vanish from the product, and a solver would never see it.
#pragma once

#include "core/buffer.hpp"
#include "core/product.hpp"
#include "sparse/csr.hpp"

namespace slant {

class ZeroLines {
public:
  // Costs one look at the main diagonal, if that has no zero. Waits for queued work.
  ZeroLines(const Executor &exec, const Csr &matrix);

  // Whether x can meet any in that operation.
  bool affect(Operation operation) const { return crossings(operation).size() > 0; }
  // Adds their share to y, which is zero for a finite x.
  void add_product(Operation operation, const Product &product) const;
  Count bytes() const { return in_columns_.bytes() + in_rows_.bytes(); }

  // A stored zero, by the entries of x and y that it joins.
  struct Crossing {
    Index x, y;
  };

private:
  const Buffer<Crossing> &crossings(Operation operation) const {
    return operation == Operation::Plain ? in_columns_ : in_rows_;
  }

  Executor exec_;
  Buffer<Crossing> in_columns_, in_rows_;
};

} // namespace slant
