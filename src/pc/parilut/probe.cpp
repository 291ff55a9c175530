#include "pc/parilut/probe.hpp"

#include "core/reduce.hpp"
#include "sparse/rows.hpp"

namespace slant {
namespace {

using Vector = Buffer<Scalar>;

Scalar dot(const Executor &exec, const Vector &a, const Vector &b) {
  const Scalar *const x = a.data(), *const y = b.data();
  return sum_of(
      exec, a.size(), SLANT_LAMBDA(Count i) { return conjugate(x[i]) * y[i]; });
}

void subtract(const Executor &exec, Vector &from, Scalar factor, const Vector &other) {
  Scalar *const y = from.data();
  const Scalar *const x = other.data();
  for_each(
      exec, from.size(), SLANT_LAMBDA(Count i) { y[i] -= factor * x[i]; });
}

Real normalize(const Executor &exec, Vector &v) {
  const Real norm = std::sqrt(real_part(dot(exec, v, v)));
  Scalar *const x = v.data();
  for_each(
      exec, v.size(), SLANT_LAMBDA(Count i) { x[i] = x[i] * (1 / norm); });
  return norm;
}

Vector random_vector(const Executor &exec, Count n) {
  return tabulate<Scalar>(
      exec, n, SLANT_LAMBDA(Count i) { return Real(scramble(std::uint32_t(i) + 1)) * Real(0x1p-31) - 1; });
}

// The triangles are those of the unscaled matrix, and take vectors in the user's numbering.
Vector preconditioned_product(const Executor &exec, const ScaledMatrix &scaled, const Ordering &ordering,
                              Triangles &triangles, const Vector &v) {
  const Split matrix = scaled.view();
  const Index *const position = ordering.position.data(), *const point = ordering.point.data();
  const Real *const row_size = scaled.row_sizes(), *const column_size = scaled.column_sizes();
  const Scalar *const in = v.data();
  Vector result = tabulate<Scalar>(
      exec, matrix.rows, SLANT_LAMBDA(Count i) { return in[position[i]] * row_size[position[i]]; });
  Vector solved(exec, matrix.rows);
  triangles.apply(result.data(), solved.data());
  const Scalar *const z = solved.data();
  Scalar *const out = result.data();
  for_each_row(
      exec, matrix, SLANT_LAMBDA(Count i, Team team) {
        Scalar sum = 0;
        team.share(matrix.row(i), [&](CsrIndex k) {
          sum += matrix.value[k] * (z[point[matrix.column[k]]] * column_size[matrix.column[k]]);
        });
        sum = team.sum(sum);
        if (team.lane == 0) out[i] = sum;
      });
  return result;
}

} // namespace

// The residual's norm is 1 / |u|, where u' H = 0 for the Hessenberg matrix H, and u begins with 1.
Real probe(const Executor &exec, const ScaledMatrix &matrix, const Ordering &ordering, Triangles &triangles,
           int steps) {
  constexpr Real kRounding = 1000 * std::numeric_limits<Real>::epsilon();
  std::vector<Vector> basis;
  std::vector<Scalar> u{1};
  Real squares = 1;
  basis.push_back(random_vector(exec, matrix.view().rows));
  if (normalize(exec, basis.back()) == 0) return 0;
  for (int step = 0; step < steps; ++step) {
    Vector w = preconditioned_product(exec, matrix, ordering, triangles, basis.back());
    Scalar sum = 0;
    for (std::size_t k = 0; k < basis.size(); ++k) {
      const Scalar h = dot(exec, basis[k], w);
      subtract(exec, w, h, basis[k]);
      sum -= u[k] * h;
    }
    const Real rest = normalize(exec, w);
    if (!is_finite(sum) || !std::isfinite(rest)) return 1;
    if (rest <= kRounding * magnitude(sum)) return kRounding;
    u.push_back(sum * (1 / rest));
    squares += squared_magnitude(u.back());
    basis.push_back(std::move(w));
  }
  return std::max(kRounding, 1 / std::sqrt(squares));
}

} // namespace slant
