// Inverts a small dense block in one thread.
#pragma once

#include "core/types.hpp"

#include <algorithm>
#include <limits>

namespace slant {

// What the elimination remembers about row k and column k of a block.
struct BlockLine {
  Real row_size, column_size; // the largest magnitudes at the start
  int swapped_with;
};

template <class T>
SLANT_HD void exchange_values(T &a, T &b) {
  const T first = a;
  a = b;
  b = first;
}

// A square block, stored by columns.
struct DenseBlock {
  Scalar *values;
  int size;

  SLANT_HD Scalar &operator()(int r, int c) const { return values[c * size + r]; }
};

SLANT_HD inline void measure(DenseBlock a, BlockLine *line) {
  for (int k = 0; k < a.size; ++k) {
    line[k] = {0, 0, k};
    for (int other = 0; other < a.size; ++other) {
      line[k].row_size = std::max(line[k].row_size, magnitude(a(k, other)));
      line[k].column_size = std::max(line[k].column_size, magnitude(a(other, k)));
    }
  }
}

// Gauss-Jordan elimination in place, with scaled partial pivoting. Returns the step that found no pivot, or -1.
SLANT_HD inline int invert(DenseBlock a, BlockLine *line) {
  measure(a, line);
  const Real noise = Real(2 * a.size) * std::numeric_limits<Real>::epsilon();
  for (int k = 0; k < a.size; ++k) {
    int best = k;
    Real best_share = 0;
    for (int r = k; r < a.size; ++r)
      if (const Real share = magnitude(a(r, k)) / line[r].row_size; share > best_share) best = r, best_share = share;
    for (int c = 0; c < a.size; ++c) exchange_values(a(k, c), a(best, c));
    exchange_values(line[k].row_size, line[best].row_size);
    line[k].swapped_with = best;

    const Scalar pivot = a(k, k), inverse = reciprocal(pivot);
    const bool has_cancelled = magnitude(pivot) <= noise * std::min(line[k].row_size, line[k].column_size);
    if (has_cancelled || !is_finite(pivot) || !is_finite(inverse)) return k;
    a(k, k) = 1;
    for (int c = 0; c < a.size; ++c) a(k, c) = a(k, c) * inverse;
    for (int r = 0; r < a.size; ++r) {
      if (r == k) continue;
      const Scalar factor = a(r, k);
      a(r, k) = 0;
      for (int c = 0; c < a.size; ++c) a(r, c) -= factor * a(k, c);
    }
  }
  for (int k = a.size - 1; k >= 0; --k)
    for (int r = 0; r < a.size; ++r) exchange_values(a(r, k), a(r, line[k].swapped_with));
  return -1;
}

} // namespace slant
