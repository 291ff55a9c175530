// What a preconditioner that ends in the sweep engine keeps for one pattern.
#pragma once

#include "pc/sweep/triangles.hpp"

namespace slant {

class SweepPlan {
public:
  virtual ~SweepPlan() = default;

  // Both take a matrix with the planned pattern, and return the first row without a usable pivot.
  // update() sets `ordering` and `triangles`; after it, transpose() sets `transposed_triangles`.
  virtual std::optional<Index> update(const Csr &matrix) = 0;
  virtual std::optional<Index> transpose(const Csr &matrix) = 0;

  Ordering ordering;
  std::optional<Triangles> triangles, transposed_triangles;
};

} // namespace slant
