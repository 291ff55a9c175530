#include "pc/amg/row_sums.hpp"

#include "sparse/row_measures.hpp"
#include "sparse/rows.hpp"

namespace slant::amg {

RowSums check_row_sums(const Executor &exec, const Csr &matrix) {
  constexpr Real kNegligible = RowMeasuresView::kNegligible;
  auto findings = Buffer<RowSums>::zeros(exec, 1);
  RowSums *const any = findings.data();
  for_each_row(
      exec, matrix, SLANT_LAMBDA(Count i, Team team) {
        Scalar sum = 0;
        Real size = 0;
        team.share(matrix.row(i), [&](CsrIndex k) { sum += matrix.value[k], size += magnitude(matrix.value[k]); });
        sum = team.sum(sum), size = team.sum(size);
        if (!is_finite(sum)) any->is_not_finite = 1;
        if (magnitude(sum) > kNegligible * size && !any->is_not_zero) any->is_not_zero = 1;
      });
  return fetch(exec, any);
}

} // namespace slant::amg
