#include "pc/parilut/default_order.hpp"

#include "core/reduce.hpp"

namespace slant {

Index domain_size_for(const Executor &exec, const Csr &matrix) {
  constexpr Index kSmall = 1 << 16;
  return exec.on_device() && matrix.rows > kSmall ? tile_size_for(matrix, 1) : matrix.rows;
}

Stages stages_for(const Executor &exec, const Csr &matrix) {
  constexpr Real kLeaning = 0.25; // with upwind differences, a cell Peclet number of 2/3
  const Real total = sum_of(
      exec, matrix.rows, SLANT_LAMBDA(Count i) {
        Real lower = 0, upper = 0;
        for (CsrIndex k = matrix.row_start[i]; k < matrix.row_start[i + 1]; ++k)
          if (matrix.column[k] != i) (matrix.column[k] < i ? lower : upper) += magnitude(matrix.value[k]);
        return lower + upper > 0 ? (lower - upper) / (lower + upper) : 0;
      });
  return std::abs(total) > kLeaning * Real(matrix.rows) ? Stages::Natural : Stages::Coloured;
}

} // namespace slant
