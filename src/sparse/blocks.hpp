// Block structure, judged from a fixed sample of rows.
#pragma once

#include "core/executor.hpp"
#include "sparse/csr.hpp"

namespace slant {

inline constexpr int kLargestDetectedBlock = 64;

// The share of the positions in the occupied blocks that hold an entry. It is exact only above one half.
double block_fill(const Executor &exec, const ShortRows &matrix, int block);

// The size of the dense blocks that the matrix consists of, or else the period of its pattern; 1 if it has neither.
int detect_block_size(const Executor &exec, const ShortRows &matrix);

// Row `sample` of `samples` that are spread over [0, rows) without following any period of the matrix.
SLANT_HD inline Count sampled_row(Count sample, Count samples, Count rows) {
  const Count begin = sample * rows / samples, end = (sample + 1) * rows / samples;
  return begin + Count((std::uint64_t(sample) * 0x9E3779B97F4A7C15ULL >> 32) % std::uint64_t(end - begin));
}

// The first block column at or after `from` in which the block row has an entry that `counts` accepts; -1 if none.
template <class Counts>
SLANT_HD Index next_block(const ShortRows &matrix, int block, Count block_row, Index from, Counts counts) {
  Index best = -1;
  for (Count i = block_row * block; i < (block_row + 1) * block && best != from; ++i) {
    const Span span = matrix.short_row(i);
    for (CsrIndex k = lower_bound(matrix.column, span, Count(from) * block); k < span.end; ++k) {
      const auto column = Index(matrix.column[k]);
      if (best >= 0 && column / block >= best) break;
      if (counts(i, column)) best = column / block;
    }
  }
  return best;
}

} // namespace slant
