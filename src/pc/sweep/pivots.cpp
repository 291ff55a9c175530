#include "pc/sweep/pivots.hpp"

#include "core/dispatch.hpp"
#include "core/parallel.hpp"
#include "pc/dense_block.hpp"

namespace slant {
namespace {

SLANT_HD void load_pivot(const Csr &matrix, Count point, PivotRule rule, DenseBlock a) {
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
  Buffer<BlockLine> scratch(exec, B == kAnyBlock ? matrix.rows : 0);
  BlockLine *const shared_lines = scratch.data();
  for_each(
      exec, matrix.rows / block, SLANT_LAMBDA(Count i) {
        constexpr int kRoom = std::max(B, 1);
        Scalar values[kRoom * kRoom];
        BlockLine lines[kRoom];
        const int b = B == kAnyBlock ? block : B;
        Scalar *const stored = inverses + Count(place[i]) * b * b;
        const DenseBlock a{B == kAnyBlock ? stored : values, b};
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
