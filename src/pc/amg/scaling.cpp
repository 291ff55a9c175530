#include "pc/amg/scaling.hpp"

#include "core/product.hpp"
#include "core/reduce.hpp"
#include "pc/amg/row_scales.hpp"
#include "sparse/blocks.hpp"
#include "sparse/rows.hpp"

namespace slant::amg {
namespace {

constexpr Count kScalingSamples = 8192;

SLANT_HD Real inverse_root_of_diagonal(const Csr &a, Weights left, Count i) {
  const CsrIndex k = find(a.column, a.row(i), i, a.row(i).size() / 2);
  return k < 0 || is_zero(a.value[k]) ? 1 : 1 / std::sqrt(magnitude(left[i] * a.value[k]));
}

// Whether diag(left) A cancels the inverse roots of its diagonal twice as well as the vector of ones, in the mean over
// a sample of rows.
bool looks_symmetrically_scaled(const Executor &exec, const ShortRows &a, Weights left) {
  const Count samples = std::min(Count(kScalingSamples), Count(a.rows));
  const Totals<Real, 2> left_over = sum_of(
      exec, samples, SLANT_LAMBDA(Count sample) {
        const Span row = a.short_row(sampled_row(sample, samples, a.rows));
        Scalar sum[2] = {};
        Real norm[2] = {};
        for (CsrIndex k = row.begin; k < row.end; ++k) {
          const Scalar term[] = {a.value[k], a.value[k] * inverse_root_of_diagonal(a, left, a.column[k])};
          for (int v = 0; v < 2; ++v) sum[v] += term[v], norm[v] += magnitude(term[v]);
        }
        return norm[0] > 0 ? Totals<Real, 2>{{magnitude(sum[0]) / norm[0], magnitude(sum[1]) / norm[1]}}
                           : Totals<Real, 2>{};
      });
  return left_over[1] < left_over[0] / 2;
}

} // namespace

bool is_a_scale(const Executor &exec, const Modes &modes) {
  const Scalar *const value = modes.value.data();
  return modes.count == 1 && !largest_of(
                                 exec, modes.value.size(), SLANT_LAMBDA(Count i) { return int(is_zero(value[i])); });
}

Scaling find_scaling(const Executor &exec, const Csr &matrix, const Buffer<Scalar> &mode) {
  Scaling scaling{symmetrising_row_scales(exec, matrix), {exec, mode.data(), mode.size()}};
  const Weights rows{scaling.left.data()};
  if (mode.size() == 0) {
    if (!looks_symmetrically_scaled(exec, ShortRows(matrix), rows)) return scaling;
    scaling.right = tabulate<Scalar>(
        exec, matrix.rows, SLANT_LAMBDA(Count i) { return inverse_root_of_diagonal(matrix, rows, i); });
  }
  const Scalar *const right = scaling.right.data();
  scaling.left = tabulate<Scalar>(
      exec, matrix.rows, SLANT_LAMBDA(Count i) { return conjugate(right[i]) * rows[i]; });
  return scaling;
}

Buffer<Scalar> scaled_values(const Executor &exec, const Csr &matrix, const Scaling &scaling) {
  Buffer<Scalar> values(exec, matrix.entries);
  const Weights left{scaling.left.data()}, right{scaling.right.data()};
  Scalar *const value = values.data();
  for_each_row(
      exec, matrix, SLANT_LAMBDA(Count i, Team team) {
        team.share(matrix.row(i),
                   [&](CsrIndex k) { value[k] = matrix.value[k] * (left[i] * right[matrix.column[k]]); });
      });
  return values;
}

std::optional<Index> first_row_not_finite(const Executor &exec, const Csr &matrix) {
  const Index rows_from_there = largest_of(
      exec, matrix.entries, SLANT_LAMBDA(Count k) {
        if (is_finite(matrix.value[k])) return Index(0);
        return Index(matrix.rows + 1 - lower_bound(matrix.row_start, {1, matrix.rows}, k + 1));
      });
  return rows_from_there ? std::optional(matrix.rows - rows_from_there) : std::nullopt;
}

} // namespace slant::amg
