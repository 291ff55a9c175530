#include "pc/amg/row_sums.hpp"

#include "core/reduce.hpp"
#include "sparse/row_measures.hpp"
#include "sparse/rows.hpp"

namespace slant::amg {
namespace {

struct Findings {
  int is_not_finite, is_not_zero; // the sum of any row
};

std::optional<Index> first_row_not_finite(const Executor &exec, const Csr &matrix) {
  const Index rows_from_there = largest_of(
      exec, matrix.entries, SLANT_LAMBDA(Count k) {
        if (is_finite(matrix.value[k])) return Index(0);
        return Index(matrix.rows + 1 - lower_bound(matrix.row_start, {1, matrix.rows}, k + 1));
      });
  return rows_from_there ? std::optional(matrix.rows - rows_from_there) : std::nullopt;
}

} // namespace

RowSums check_row_sums(const Executor &exec, const Csr &matrix) {
  constexpr Real kNegligible = RowMeasuresView::kNegligible;
  auto findings = Buffer<Findings>::zeros(exec, 1);
  Findings *const any = findings.data();
  for_each_row(
      exec, matrix, SLANT_LAMBDA(Count i, Team team) {
        Scalar sum = 0;
        Real size = 0;
        team.share(matrix.row(i), [&](CsrIndex k) { sum += matrix.value[k], size += magnitude(matrix.value[k]); });
        sum = team.sum(sum), size = team.sum(size);
        if (!is_finite(sum)) any->is_not_finite = 1;
        if (magnitude(sum) > kNegligible * size && !any->is_not_zero) any->is_not_zero = 1;
      });
  const Findings found = fetch(exec, any);
  return {found.is_not_finite ? first_row_not_finite(exec, matrix) : std::nullopt, !found.is_not_zero};
}

} // namespace slant::amg
