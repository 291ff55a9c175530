#include "mat/csr/kernels.hpp"
#include "mat/host_ending.hpp"

namespace slant::host {

void multiply(const ShortRows &matrix, const Product &product) {
  Ending ending(product);
  for (Count i = 0; i < matrix.rows; ++i) {
    const Span row = matrix.short_row(i);
    ending.reach(i);
    for_each_vector(product, [&](const Product &one) {
      Scalar sum = 0;
      for (CsrIndex k = row.begin; k < row.end; ++k) sum += matrix.value[k] * one.x[matrix.column[k]];
      store_row(one, i, sum);
    });
  }
  ending.complete(matrix.rows);
}

} // namespace slant::host
