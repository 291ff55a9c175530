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

Buffer<Real> ones(const Executor &exec, Count n) {
  return tabulate<Real>(
      exec, n, SLANT_LAMBDA(Count) { return 1; });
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

// No entry may be much larger than one.
Buffer<Real> divide_columns(const Executor &exec, const Csr &matrix, Scalar *value) {
  auto largest = Buffer<std::uint32_t>::zeros(exec, matrix.rows);
  std::uint32_t *const bits = largest.data();
  for_each(
      exec, matrix.entries, SLANT_LAMBDA(Count k) {
        if (is_finite(value[k])) atomic_max(&bits[matrix.column[k]], bits_of(float(magnitude(value[k]))));
      });
  auto sizes = tabulate<Real>(
      exec, matrix.rows, SLANT_LAMBDA(Count j) { return usable_size(float_of(bits[j])); });
  const Real *const column_size = sizes.data();
  for_each(
      exec, matrix.entries, SLANT_LAMBDA(Count k) { value[k] = value[k] * (1 / column_size[matrix.column[k]]); });
  return sizes;
}

} // namespace

ScaledMatrix::ScaledMatrix(const Executor &exec, const Csr &matrix, const Index *position) : exec_(exec) {
  Rearranged permuted = permuted_with_diagonal(exec, matrix, position);
  scaled_ = {std::move(permuted.pattern), {}};
  scaled_.diagonal = find_diagonals(exec, scaled_.view());
  scaled_.value = {exec, scaled_.column.size()};
  origin_ = std::move(permuted.origin);
}

void ScaledMatrix::load(const Csr &matrix, Real shift, bool scales) {
  const Split scaled = view();
  const CsrIndex *const origin = origin_.data();
  Scalar *const value = scaled_.value.data();
  for_each(
      exec_, scaled.entries,
      SLANT_LAMBDA(Count k) { value[k] = origin[k] < matrix.entries ? matrix.value[origin[k]] : Scalar(0); });
  for_each(
      exec_, shift != 0 ? scaled.rows : 0, SLANT_LAMBDA(Count i) { value[scaled.diagonal[i]] += shift; });
  const Real least = largest_of(
      exec_, scales ? 0 : scaled.entries, SLANT_LAMBDA(Count k) { return magnitude(value[k]); });
  row_size_ = divide_rows(exec_, scaled, least, value);
  column_size_ = scales ? divide_columns(exec_, scaled, value) : ones(exec_, scaled.rows);
}

void ScaledMatrix::remember_sizes() {
  const Scalar *const value = scaled_.value.data();
  remembered_ = tabulate<float>(
      exec_, scaled_.value.size(), SLANT_LAMBDA(Count k) { return magnitude(value[k]); });
}

Real ScaledMatrix::drift() const {
  const Scalar *const value = scaled_.value.data();
  const float *const before = remembered_.data();
  return largest_of(
      exec_, remembered_.size(), SLANT_LAMBDA(Count k) { return std::abs(magnitude(value[k]) - Real(before[k])); });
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
