#include "sparse/row_measures.hpp"

#include "sparse/rows.hpp"

namespace slant {
namespace {

void measure_rows(const Executor &exec, const Csr &matrix, bool adds, RowMeasures &measures) {
  Scalar *const diagonal = measures.diagonal.data(), *const sum = measures.sum.data();
  Real *const size = measures.size.data();
  for_each_row(
      exec, matrix, SLANT_LAMBDA(Count i, Team team) {
        Scalar own = 0, total = 0;
        Real magnitudes = 0;
        team.share(matrix.row(i), [&](CsrIndex k) {
          total += matrix.value[k], magnitudes += magnitude(matrix.value[k]);
          if (matrix.column[k] == i) own = matrix.value[k];
        });
        own = team.sum(own), total = team.sum(total), magnitudes = team.sum(magnitudes);
        if (team.lane > 0) return;
        if (adds) sum[i] += total, size[i] += magnitudes;
        else diagonal[i] = own, sum[i] = total, size[i] = magnitudes;
      });
}

} // namespace

RowMeasures::RowMeasures(const Executor &exec, const Csr &matrix)
    : diagonal(exec, matrix.rows), sum(exec, matrix.rows), size(exec, matrix.rows) {
  measure_rows(exec, matrix, false, *this);
}

void RowMeasures::add(const Executor &exec, const Csr &entries) { measure_rows(exec, entries, true, *this); }

} // namespace slant
