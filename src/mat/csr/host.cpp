#include "mat/csr/kernels.hpp"
#include "mat/host_ending.hpp"

#include <algorithm>

namespace slant::host {
namespace {

void multiply_rows(const ShortRows matrix, Count begin, Count end, const Product product) {
  for (Count i = begin; i < end; ++i) {
    const Span row = matrix.short_row(i);
    Scalar sum = 0;
    for (CsrIndex k = row.begin; k < row.end; ++k) sum += matrix.value[k] * product.x[matrix.column[k]];
    store_row(product, i, sum);
  }
}

} // namespace

void multiply(const ShortRows &matrix, const Product &product) {
  constexpr Count kRowsTogether = 64;
  Ending ending(product);
  for (Count first = 0; first < matrix.rows; first += kRowsTogether) {
    ending.reach(first);
    const Count end = std::min<Count>(first + kRowsTogether, matrix.rows);
    for_each_vector(product, [&](const Product &one) { multiply_rows(matrix, first, end, one); });
  }
  ending.complete(matrix.rows);
}

} // namespace slant::host
