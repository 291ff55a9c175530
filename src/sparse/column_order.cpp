#include "sparse/column_order.hpp"

#include "core/reduce.hpp"

namespace slant {

// Columns may fail to ascend only where a row starts. Counting both kinds of place spares finding each entry's row.
ColumnOrder column_order(const Executor &exec, const Csr &matrix) {
  if (matrix.entries == 0) return ColumnOrder::Ascending;
  const Totals<Count, 2> faults = sum_of(
      exec, std::max<Count>(matrix.entries, matrix.rows), SLANT_LAMBDA(Count t) {
        const auto descends = [&](Count k) { return k > 0 && matrix.column[k] <= matrix.column[k - 1]; };
        const bool is_entry = t < matrix.entries, is_row = t < matrix.rows && matrix.row(t).size() > 0;
        const Count within_rows = Count(is_entry && descends(t)) - Count(is_row && descends(matrix.row_start[t]));
        return Totals<Count, 2>{{within_rows, is_entry && (matrix.column[t] < 0 || matrix.column[t] >= matrix.cols)}};
      });
  if (faults[1] > 0) return ColumnOrder::OutOfRange;
  return faults[0] > 0 ? ColumnOrder::Unsorted : ColumnOrder::Ascending;
}

} // namespace slant
