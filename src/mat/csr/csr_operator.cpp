#include "mat/csr/csr_operator.hpp"

#include "core/vectors.hpp"
#include "mat/csr/kernels.hpp"
#include "sparse/rows.hpp"

namespace slant {
namespace {

void scatter_short_rows(const Executor &exec, const ShortRows &matrix, Operation operation, const Product &product) {
  for_each_row(
      exec, matrix, SLANT_LAMBDA(Count i, Team team) {
        team.share(matrix.short_row(i), [&](CsrIndex k) {
          atomic_add(product.y + matrix.column[k], apply(operation, matrix.value[k]) * product.x[i] * product.scale);
        });
      });
}

} // namespace

CsrOperator::CsrOperator(const Executor &exec, const Csr &matrix, bool borrows)
    : exec_(exec), borrows_(borrows), view_(matrix), long_rows_(exec, ShortRows(matrix)) {
  if (borrows) return;
  copy_ = {
      {exec, matrix.row_start, Count(matrix.rows) + 1}, {exec, matrix.column, matrix.entries}, {exec, matrix.entries}};
  view_ = {matrix.rows, matrix.cols, matrix.entries, copy_.row_start.data(), copy_.column.data(), copy_.value.data()};
}

void CsrOperator::update(const Csr &matrix) {
  if (borrows_) view_ = matrix;
  else exec_.copy(copy_.value.data(), matrix.value, copy_.value.bytes());
  long_rows_.fill(matrix);
}

void CsrOperator::apply(Operation operation, const Product &product) {
  const ShortRows matrix(view_);
  const bool is_plain = operation == Operation::Plain;
  if (is_plain && long_rows_.entries() == 0) return SLANT_RUN(exec_, multiply, matrix, product);
  if (is_plain) {
    SLANT_RUN(exec_, multiply, matrix, product.unfused());
  } else {
    start_from_addend(exec_, matrix.cols, product);
    scatter_short_rows(exec_, matrix, operation, product);
  }
  long_rows_.add_product(operation, product);
  finish_in_second_pass(exec_, is_plain ? matrix.rows : matrix.cols, product);
}

} // namespace slant
