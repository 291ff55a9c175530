#include "mat/diagonal/zero_lines.hpp"

#include "core/reduce.hpp"
#include "sparse/rows.hpp"

namespace slant {
namespace {

bool has_nonzero_diagonal(const Executor &exec, const Csr &matrix) {
  if (matrix.rows != matrix.cols) return false;
  const Count zeros = sum_of(
      exec, matrix.rows, SLANT_LAMBDA(Count i) {
        const CsrIndex k = find(matrix.column, matrix.row(i), i, matrix.row(i).size() / 2);
        return Count(k < 0 || is_zero(matrix.value[k]));
      });
  return zeros == 0;
}

// The entries of the columns, or else the rows, that hold only zeros.
Buffer<ZeroLines::Crossing> list_crossings(const Executor &exec, const Csr &matrix, bool of_columns) {
  auto flags = Buffer<std::uint8_t>::zeros(exec, of_columns ? matrix.cols : matrix.rows);
  std::uint8_t *const has_nonzero = flags.data();
  for_each_row(
      exec, matrix, SLANT_LAMBDA(Count i, Team team) {
        team.share(matrix.row(i), [&](CsrIndex k) {
          if (!is_zero(matrix.value[k])) has_nonzero[of_columns ? matrix.column[k] : i] = 1;
        });
      });
  const Offsets listed = offsets_of(
      exec, matrix.rows, SLANT_LAMBDA(Count i) {
        Index count = 0;
        for (CsrIndex k = matrix.row(i).begin; k < matrix.row(i).end; ++k)
          count += !has_nonzero[of_columns ? matrix.column[k] : i];
        return count;
      });

  Buffer<ZeroLines::Crossing> crossings(exec, listed.total);
  const CsrIndex *const start = listed.start.data();
  ZeroLines::Crossing *const out = crossings.data();
  for_each(
      exec, listed.total ? matrix.rows : 0, SLANT_LAMBDA(Count i) {
        for (CsrIndex k = matrix.row(i).begin, next = start[i]; next < start[i + 1]; ++k) {
          const Index x = of_columns ? matrix.column[k] : Index(i), y = of_columns ? Index(i) : matrix.column[k];
          if (!has_nonzero[x]) out[next++] = {x, y};
        }
      });
  return crossings;
}

} // namespace

ZeroLines::ZeroLines(const Executor &exec, const Csr &matrix) : exec_(exec) {
  if (has_nonzero_diagonal(exec, matrix)) return;
  in_columns_ = list_crossings(exec, matrix, true);
  in_rows_ = list_crossings(exec, matrix, false);
}

void ZeroLines::add_product(Operation operation, const Product &product) const {
  if (!affect(operation)) return;
  const Crossing *const crossing = crossings(operation).data();
  for_each(
      exec_, crossings(operation).size(), SLANT_LAMBDA(Count k) {
        const Scalar term = Scalar(0) * product.x[crossing[k].x];
        if (!is_zero(term)) atomic_add(product.y + crossing[k].y, term);
      });
}

} // namespace slant
