// What one pass over a matrix tells about each of its rows.
#pragma once

#include "core/buffer.hpp"
#include "sparse/csr.hpp"

#include <limits>

namespace slant {

struct RowMeasuresView {
  const Scalar *diagonal, *sum;
  const Real *size;

  // Rounding leaves such values where zero was meant.
  SLANT_HD bool is_negligible(Scalar value, Count i) const { return magnitude(value) <= kNegligible * size[i]; }
  // A Dirichlet row is not.
  SLANT_HD bool is_coupled(Count i) const { return !is_negligible(size[i] - magnitude(diagonal[i]), i); }
  SLANT_HD bool lacks_diagonal(Count i) const { return is_negligible(diagonal[i], i); }

  static constexpr Real kNegligible = 50 * std::numeric_limits<Real>::epsilon();
};

struct RowMeasures {
  Buffer<Scalar> diagonal, sum;
  Buffer<Real> size; // the sum of magnitudes

  RowMeasures() = default;
  RowMeasures(const Executor &exec, const Csr &matrix);
  // Further entries of the same rows, none of them on the diagonal.
  void add(const Executor &exec, const Csr &entries);

  RowMeasuresView view() const { return {diagonal.data(), sum.data(), size.data()}; }
};

} // namespace slant
