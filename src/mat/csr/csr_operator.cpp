#include "mat/csr/csr_operator.hpp"

#include "core/vectors.hpp"
#include "mat/csr/kernels.hpp"

namespace slant {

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

void CsrOperator::apply(const Product &product) {
  const ShortRows matrix(view_);
  if (long_rows_.entries() == 0) return SLANT_RUN(exec_, multiply, matrix, product);
  SLANT_RUN(exec_, multiply, matrix, product.unfused());
  long_rows_.add_product(product);
  finish_in_second_pass(exec_, matrix.rows, product);
}

} // namespace slant
