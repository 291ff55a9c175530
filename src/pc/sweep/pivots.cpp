#include "pc/sweep/pivots.hpp"

#include "core/dispatch.hpp"
#include "core/parallel.hpp"

#include <limits>

namespace slant {
namespace {

// What the elimination remembers about row k and column k of a block.
struct Line {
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
struct Block {
  Scalar *values;
  int size;

  SLANT_HD Scalar &operator()(int r, int c) const { return values[c * size + r]; }
};

SLANT_HD void measure(Block a, Line *line) {
  for (int k = 0; k < a.size; ++k) {
    line[k] = {0, 0, k};
    for (int other = 0; other < a.size; ++other) {
      line[k].row_size = std::max(line[k].row_size, magnitude(a(k, other)));
      line[k].column_size = std::max(line[k].column_size, magnitude(a(other, k)));
    }
  }
}

// Gauss-Jordan elimination in place, with scaled partial pivoting. Returns the step that found no pivot, or -1.
SLANT_HD int invert(Block a, Line *line) {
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

SLANT_HD void load_pivot(const Csr &matrix, Count point, PivotRule rule, Block a) {
  const Count first = point * a.size;
  for (int r = 0; r < a.size; ++r) {
    for (int c = 0; c < a.size; ++c) a(r, c) = r == c ? rule.shift : Scalar(0);
    const Span row = matrix.row(first + r);
    for (CsrIndex k = lower_bound(matrix.column, row, first); k < row.end && matrix.column[k] < first + a.size; ++k)
      a(r, int(matrix.column[k] - first)) += matrix.value[k];
    if (rule.growth) a(r, r) += sign_of(a(r, r)) * rule.growth[first + r];
  }
}

// A tuned block is inverted in the thread's own memory, and any other where it is stored.
template <int B>
void invert_all(const Executor &exec, const Csr &matrix, int block, PivotRule rule, const Index *place,
                Scalar *inverses, Index *rows_from_failure) {
  Buffer<Line> scratch(exec, B == kAnyBlock ? matrix.rows : 0);
  Line *const shared_lines = scratch.data();
  for_each(
      exec, matrix.rows / block, SLANT_LAMBDA(Count i) {
        constexpr int kRoom = std::max(B, 1);
        Scalar values[kRoom * kRoom];
        Line lines[kRoom];
        const int b = B == kAnyBlock ? block : B;
        Scalar *const stored = inverses + Count(place[i]) * b * b;
        const Block a{B == kAnyBlock ? stored : values, b};
        load_pivot(matrix, i, rule, a);
        const int failed = invert(a, B == kAnyBlock ? shared_lines + i * b : lines);
        if (failed >= 0) atomic_max(rows_from_failure, Index(matrix.rows - (i * b + failed)));
        for (int k = 0; k < b * b; ++k) stored[k] = a.values[k] * rule.omega;
      });
}

} // namespace

std::optional<Index> invert_pivots(const Executor &exec, const Csr &matrix, int block, PivotRule rule,
                                   const Index *place, Scalar *inverses) {
  auto failure = Buffer<Index>::zeros(exec, 1);
  with_block_size(block, [&](auto size) {
    invert_all<decltype(size)::value>(exec, matrix, block, rule, place, inverses, failure.data());
  });
  const Index rows_from_failure = fetch(exec, failure.data());
  return rows_from_failure ? std::optional(matrix.rows - rows_from_failure) : std::nullopt;
}

} // namespace slant
