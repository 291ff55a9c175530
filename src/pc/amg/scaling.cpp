#include "pc/amg/scaling.hpp"

#include "core/product.hpp"
#include "core/reduce.hpp"
#include "pc/amg/row_scales.hpp"
#include "sparse/blocks.hpp"
#include "sparse/rows.hpp"

namespace slant::amg {
namespace {

constexpr Count kScalingSamples = 8192;

Buffer<Scalar> inverse_roots_of_diagonal(const Executor &exec, const Csr &a, Weights left) {
  return tabulate<Scalar>(
      exec, a.cols, SLANT_LAMBDA(Count i) {
        const CsrIndex k = i < a.rows ? find(a.column, a.row(i), i, a.row(i).size() / 2) : -1;
        return k < 0 || is_zero(a.value[k]) ? 1 : 1 / std::sqrt(magnitude(left[i] * a.value[k]));
      });
}

// Whether A cancels this vector twice as well as that of ones, in the mean over a sample of rows.
bool cancels_better(const Context &context, const ShortRows &a, const Scalar *vector) {
  const Count samples = std::min(Count(kScalingSamples), Count(a.rows));
  const Totals<Real, 2> left_over = sum_of(
      context.exec, samples, SLANT_LAMBDA(Count sample) {
        const Span row = a.short_row(sampled_row(sample, samples, a.rows));
        Scalar sum[2] = {};
        Real norm[2] = {};
        for (CsrIndex k = row.begin; k < row.end; ++k) {
          const Scalar term[] = {a.value[k], a.value[k] * vector[a.column[k]]};
          for (int v = 0; v < 2; ++v) sum[v] += term[v], norm[v] += magnitude(term[v]);
        }
        return norm[0] > 0 ? Totals<Real, 2>{{magnitude(sum[0]) / norm[0], magnitude(sum[1]) / norm[1]}}
                           : Totals<Real, 2>{};
      });
  const auto [of_ones, of_vector] = context.ranks.totals(left_over[0], left_over[1]);
  return of_vector < of_ones / 2;
}

} // namespace

bool is_a_scale(const Context &context, const Modes &modes) {
  const Scalar *const value = modes.value.data();
  const auto is_zero_at = SLANT_LAMBDA(Count i) { return int(is_zero(value[i])); };
  return modes.count == 1 && !context.ranks.any(largest_of(context.exec, modes.value.size(), is_zero_at));
}

Scaling find_scaling(const Context &context, const Csr &matrix, const Halo &halo,
                     const std::optional<Buffer<Scalar>> &mode) {
  Scaling scaling{symmetrising_row_scales(context, matrix, halo), std::nullopt};
  const Weights rows = Scaling::weights(scaling.left);
  Buffer<Scalar> columns = mode ? halo.extended(*mode) : inverse_roots_of_diagonal(context.exec, matrix, rows);
  if (!mode) halo.fill(columns.data());
  const Scalar *const right = columns.data();
  if (!mode && !cancels_better(context, ShortRows(matrix), right)) return scaling;
  return {tabulate<Scalar>(
              context.exec, matrix.cols, SLANT_LAMBDA(Count i) { return conjugate(right[i]) * rows[i]; }),
          std::move(columns)};
}

Buffer<Scalar> scaled_values(const Executor &exec, const Csr &matrix, const Scaling &scaling) {
  Buffer<Scalar> values(exec, matrix.entries);
  const Weights left = Scaling::weights(scaling.left), right = Scaling::weights(scaling.right);
  Scalar *const value = values.data();
  for_each_row(
      exec, matrix, SLANT_LAMBDA(Count i, Team team) {
        team.share(matrix.row(i),
                   [&](CsrIndex k) { value[k] = matrix.value[k] * (left[i] * right[matrix.column[k]]); });
      });
  return values;
}

} // namespace slant::amg
