#include "pc/amg/finite.hpp"

#include "core/reduce.hpp"

namespace slant::amg {

std::optional<Index> first_row_not_finite(const Executor &exec, const Csr &matrix) {
  const Index rows_from_there = largest_of(
      exec, matrix.entries, SLANT_LAMBDA(Count k) {
        if (is_finite(matrix.value[k])) return Index(0);
        return Index(matrix.rows + 1 - lower_bound(matrix.row_start, {1, matrix.rows}, k + 1));
      });
  return rows_from_there ? std::optional(matrix.rows - rows_from_there) : std::nullopt;
}

} // namespace slant::amg
