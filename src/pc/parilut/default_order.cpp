#include "pc/parilut/default_order.hpp"

#include "core/reduce.hpp"
#include "sparse/blocks.hpp"

namespace slant {
namespace {

// A long row is judged by its first entries.
SLANT_HD Span head_of(Span span) { return {span.begin, span.begin + std::min<CsrIndex>(span.size(), 128)}; }

SLANT_HD Real diagonal_size(const Csr &matrix, Count i) {
  const CsrIndex k = find(matrix.column, matrix.row(i), i);
  return k < 0 ? 0 : magnitude(matrix.value[k]);
}

// From -1 for a row of an upper triangle to 1 for one of a lower.
SLANT_HD Real leaning_of(const Csr &matrix, Count i) {
  const Span row = head_of(matrix.row(i));
  Real lower = 0, upper = 0;
  for (CsrIndex k = row.begin; k < row.end; ++k)
    if (matrix.column[k] != i) (matrix.column[k] < i ? lower : upper) += magnitude(matrix.value[k]);
  return lower + upper > 0 ? (lower - upper) / (lower + upper) : 0;
}

// Roughly the fill that ILU(0) drops from a row, relative to its diagonal, and at most 1.
SLANT_HD Real dropped_from(const Csr &matrix, Count i) {
  const Span row = matrix.row(i);
  Real dropped = 0;
  for (CsrIndex k = row.begin; k < head_of(row).end && matrix.column[k] < i; ++k) {
    const CsrIndex pivot = matrix.column[k];
    const Span other = matrix.row(pivot), upper = head_of({lower_bound(matrix.column, other, pivot + 1), other.end});
    Real outside = 0;
    for (CsrIndex m = upper.begin; m < upper.end; ++m)
      if (find(matrix.column, row, matrix.column[m]) < 0) outside += magnitude(matrix.value[m]);
    if (outside > 0) dropped += outside / diagonal_size(matrix, pivot) * magnitude(matrix.value[k]);
  }
  const Real diagonal = diagonal_size(matrix, i);
  return dropped < diagonal ? dropped / diagonal : 1;
}

} // namespace

Index domain_size_for(const Executor &exec, const Csr &matrix) {
  constexpr Index kSmall = 1 << 16;
  return exec.on_device() && matrix.rows > kSmall ? tile_size_for(matrix, 1) : matrix.rows;
}

Stages stages_for(const Executor &exec, const Csr &matrix) {
  constexpr Real kLeaning = 0.25; // with upwind differences, a cell Peclet number of 2/3
  constexpr Real kDropped = 0.05; // the 7-point Laplacian has 0.17
  const Count samples = std::min<Count>(matrix.rows, 4096);
  const auto total = sum_of(
      exec, samples, SLANT_LAMBDA(Count s) {
        const Count i = sampled_row(s, samples, matrix.rows);
        return Totals<Real, 2>{{leaning_of(matrix, i), dropped_from(matrix, i)}};
      });
  const bool suits_own_order = std::abs(total[0]) > kLeaning * Real(samples) || total[1] < kDropped * Real(samples);
  return suits_own_order ? Stages::Natural : Stages::Coloured;
}

} // namespace slant
