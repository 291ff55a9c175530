#include "pc/parilut/scaled_matrix.hpp"

#include "core/reduce.hpp"
#include "pc/parilut/rank.hpp"
#include "sparse/rows.hpp"

namespace slant {
namespace {

SLANT_HD float float_of(std::uint32_t bits) {
  float size;
  std::memcpy(&size, &bits, sizeof(bits));
  return size;
}

SLANT_HD Real usable_size(Real size) { return size >= std::numeric_limits<Real>::min() && is_finite(size) ? size : 1; }

Buffer<CsrIndex> find_diagonals(const Executor &exec, const Csr &pattern) {
  return tabulate<CsrIndex>(
      exec, pattern.rows, SLANT_LAMBDA(Count i) { return lower_bound(pattern.column, pattern.row(i), i); });
}

// Each by its own largest entry, or by `least` if that is larger.
Buffer<Real> divide_rows(const Executor &exec, const Csr &matrix, Real least, Scalar *value) {
  Buffer<Real> sizes(exec, matrix.rows);
  Real *const row_size = sizes.data();
  for_each_row(
      exec, matrix, SLANT_LAMBDA(Count i, Team team) {
        Real size = least;
        team.share(matrix.row(i), [&](CsrIndex k) { size = std::max(size, magnitude(value[k])); });
        size = usable_size(team.max(size));
        team.share(matrix.row(i), [&](CsrIndex k) { value[k] = value[k] * (1 / size); });
        if (team.lane == 0) row_size[i] = size;
      });
  return sizes;
}

// Multiplies `sizes` by what it divides by. No entry may be much larger than one.
void divide_columns(const Executor &exec, const Csr &matrix, Scalar *value, Real *sizes) {
  auto largest = Buffer<std::uint32_t>::zeros(exec, matrix.rows);
  std::uint32_t *const bits = largest.data();
  for_each(
      exec, matrix.entries, SLANT_LAMBDA(Count k) {
        if (is_finite(value[k])) atomic_max(&bits[matrix.column[k]], bits_of(float(magnitude(value[k]))));
      });
  for_each(
      exec, matrix.rows, SLANT_LAMBDA(Count j) { sizes[j] *= usable_size(float_of(bits[j])); });
  for_each(
      exec, matrix.entries,
      SLANT_LAMBDA(Count k) { value[k] = value[k] * (1 / usable_size(float_of(bits[matrix.column[k]]))); });
}

void copy_values(const Executor &exec, const Csr &matrix, const CsrIndex *origin, Scalar shift, OwnedSplit &to) {
  const Split scaled = to.view();
  Scalar *const value = to.value.data();
  for_each(
      exec, scaled.entries,
      SLANT_LAMBDA(Count k) { value[k] = origin[k] < matrix.entries ? matrix.value[origin[k]] : Scalar(0); });
  for_each(
      exec, is_zero(shift) ? 0 : scaled.rows, SLANT_LAMBDA(Count i) { value[scaled.diagonal[i]] += shift; });
}

// Divides the columns by a power of their diagonal entries, then the rows by their largest, then the columns by theirs.
// Returns the mean of log2 |diagonal|, without its zeros.
Real equilibrate(const Executor &exec, OwnedSplit &matrix, bool scales, Real power, Buffer<Real> &row_sizes,
                 Buffer<Real> &column_sizes) {
  const Split a = matrix.view();
  Scalar *const value = matrix.value.data();
  column_sizes = tabulate<Real>(
      exec, a.rows,
      SLANT_LAMBDA(Count j) { return power == 0 ? 1 : std::pow(usable_size(magnitude(value[a.diagonal[j]])), power); });
  Real *const column_size = column_sizes.data();
  for_each(
      exec, power == 0 ? 0 : a.entries,
      SLANT_LAMBDA(Count k) { value[k] = value[k] * (1 / column_size[a.column[k]]); });
  const Real least = largest_of(
      exec, scales ? 0 : a.entries, SLANT_LAMBDA(Count k) { return magnitude(value[k]); });
  row_sizes = divide_rows(exec, a, least, value);
  if (scales) divide_columns(exec, a, value, column_size);
  const Real logarithms = sum_of(
      exec, a.rows, SLANT_LAMBDA(Count i) { return std::log2(usable_size(magnitude(value[a.diagonal[i]]))); });
  return logarithms / Real(std::max(a.rows, 1));
}

bool has_symmetric_magnitudes(const Executor &exec, const Split &a, const Real *row_size, const Real *column_size) {
  constexpr Real kRounding = 1e4 * std::numeric_limits<Real>::epsilon();
  auto exceptions = Buffer<int>::zeros(exec, 1);
  int *const found = exceptions.data();
  for_each_row(
      exec, a, SLANT_LAMBDA(Count i, Team team) {
        team.share(a.row(i), [&](CsrIndex k) {
          const Index j = a.column[k];
          if (j == i || *found) return;
          const CsrIndex mirror = find(a.column, a.row(j), i);
          const Real ratio = row_size[j] / row_size[i] * (column_size[i] / column_size[j]);
          if (std::abs(magnitude(a.value[k]) - (mirror < 0 ? 0 : magnitude(a.value[mirror]) * ratio)) > kRounding)
            *found = 1;
        });
      });
  return !fetch(exec, found);
}

} // namespace

ScaledMatrix::ScaledMatrix(const Executor &exec, const Csr &matrix, const Index *position) : exec_(exec) {
  Rearranged permuted = permuted_with_diagonal(exec, matrix, position);
  scaled_ = {std::move(permuted.pattern), {}};
  scaled_.diagonal = find_diagonals(exec, scaled_.view());
  scaled_.value = {exec, scaled_.column.size()};
  origin_ = std::move(permuted.origin);
}

void ScaledMatrix::load(const Csr &matrix, Scalar shift, bool scales) {
  constexpr Real kNoticeable = 0.25; // in the mean of log2 |diagonal|
  const auto attempt = [&](Real power) {
    copy_values(exec_, matrix, origin_.data(), shift, scaled_);
    return equilibrate(exec_, scaled_, scales, power, row_size_, column_size_);
  };
  loaded_diagonal_ = {};
  // Rows first undoes a scaling of the rows. A power of the diagonal before that undoes one of the columns, or of both.
  Real best = attempt(0), best_power = 0, last_power = 0;
  is_symmetric_ = has_symmetric_magnitudes(exec_, view(), row_size_.data(), column_size_.data());
  if (is_symmetric_ && scales) best = attempt(best_power = last_power = Real(0.5)); // so that L and U are ranked alike
  for (const Real power : {Real(0.5), Real(1)}) {
    if (!scales || is_symmetric_ || best > -kNoticeable) break;
    if (const Real reached = attempt(last_power = power); reached > best + kNoticeable)
      best = reached, best_power = power;
  }
  if (best_power != last_power) attempt(best_power);
}

void ScaledMatrix::displace_diagonal(Scalar amount) {
  const Split scaled = view();
  if (loaded_diagonal_.size() == 0)
    loaded_diagonal_ = tabulate<Scalar>(
        exec_, scaled.rows, SLANT_LAMBDA(Count i) { return scaled.value[scaled.diagonal[i]]; });
  const Scalar *const loaded = loaded_diagonal_.data();
  Scalar *const value = scaled_.value.data();
  for_each(
      exec_, scaled.rows,
      SLANT_LAMBDA(Count i) { value[scaled.diagonal[i]] = loaded[i] + sign_of(loaded[i]) * amount; });
}

Scalar ScaledMatrix::signed_sum() const {
  const Split a = view();
  const Real *const column_size = column_size_.data();
  return sum_of(
      exec_, a.rows, SLANT_LAMBDA(Count i) {
        Scalar sum = 0;
        for (CsrIndex k = a.row_start[i]; k < a.row_start[i + 1]; ++k)
          sum += a.value[k] * (column_size[a.column[k]] / column_size[i]);
        return sum * conjugate(sign_of(a.value[a.diagonal[i]]));
      });
}

Buffer<Scalar> ScaledMatrix::unscaled_triangles(const Split &factors) const {
  Buffer<Scalar> values(exec_, factors.entries);
  const Real *const row_size = row_size_.data(), *const column_size = column_size_.data();
  Scalar *const value = values.data();
  for_each_row(
      exec_, factors, SLANT_LAMBDA(Count i, Team team) {
        team.share(factors.row(i), [&](CsrIndex k) {
          const CsrIndex j = factors.column[k];
          const Scalar entry = j < i ? factors.value[k] * factors.value[factors.diagonal[j]] : factors.value[k];
          value[k] = entry * column_size[j] * row_size[i];
        });
      });
  return values;
}

} // namespace slant
