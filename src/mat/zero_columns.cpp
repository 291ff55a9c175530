#include "mat/zero_columns.hpp"

#include "core/reduce.hpp"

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

Buffer<ZeroColumns::Entry> list_zero_columns(const Executor &exec, const Csr &matrix) {
  auto flags = Buffer<std::uint8_t>::zeros(exec, matrix.cols);
  std::uint8_t *const has_nonzero = flags.data();
  for_each(
      exec, matrix.entries, SLANT_LAMBDA(Count k) {
        if (!is_zero(matrix.value[k])) has_nonzero[matrix.column[k]] = 1;
      });
  const Offsets listed = offsets_of(
      exec, matrix.rows, SLANT_LAMBDA(Count i) {
        Index count = 0;
        for (CsrIndex k = matrix.row(i).begin; k < matrix.row(i).end; ++k) count += !has_nonzero[matrix.column[k]];
        return count;
      });

  Buffer<ZeroColumns::Entry> entries(exec, listed.total);
  const CsrIndex *const start = listed.start.data();
  ZeroColumns::Entry *const out = entries.data();
  for_each(
      exec, listed.total ? matrix.rows : 0, SLANT_LAMBDA(Count i) {
        for (CsrIndex k = matrix.row(i).begin, next = start[i]; next < start[i + 1]; ++k)
          if (!has_nonzero[matrix.column[k]]) out[next++] = {Index(i), matrix.column[k]};
      });
  return entries;
}

} // namespace

ZeroColumns::ZeroColumns(const Executor &exec, const Csr &matrix) : exec_(exec) {
  if (!has_nonzero_diagonal(exec, matrix)) entries_ = list_zero_columns(exec, matrix);
}

void ZeroColumns::add_product(const Product &product) const {
  const Entry *const entry = entries_.data();
  for_each(
      exec_, entries_.size(), SLANT_LAMBDA(Count k) {
        for (int v = 0; v < product.vectors.count; ++v) {
          const Product one = product.of_vectors(v);
          const Scalar term = Scalar(0) * one.x[entry[k].column];
          if (!is_zero(term)) atomic_add(one.y + entry[k].row, term);
        }
      });
}

} // namespace slant
