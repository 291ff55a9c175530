// A CSR matrix that stores every diagonal entry and knows where. It holds either a matrix or its factors: L below the
// diagonal, without its ones, and U on and above it.
#pragma once

#include "sparse/graph.hpp"

#include <limits>

namespace slant {

struct Split : Csr {
  const CsrIndex *diagonal;

  // Neither includes the diagonal.
  SLANT_HD Span lower(Count i) const { return {row_start[i], diagonal[i]}; }
  SLANT_HD Span upper(Count i) const { return {diagonal[i] + 1, row_start[i + 1]}; }
};

struct OwnedSplit : OwnedCsr {
  Buffer<CsrIndex> diagonal;

  Split view() const { return {OwnedCsr::view(), diagonal.data()}; }
};

// For a matrix whose rows and columns have entries of size one.
SLANT_HD inline bool is_usable_pivot(Scalar pivot) {
  return magnitude(pivot) > 100 * std::numeric_limits<Real>::epsilon() && is_finite(pivot);
}

// A later step may yet fill in a pivot, so one that is of no use stands in as 1 until the factors are checked.
SLANT_HD inline Scalar inverse_of_pivot(Scalar pivot) { return is_usable_pivot(pivot) ? reciprocal(pivot) : Scalar(1); }

} // namespace slant
