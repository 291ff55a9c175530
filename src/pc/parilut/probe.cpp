#include "pc/parilut/probe.hpp"

#include "core/parallel.hpp"
#include "core/vectors.hpp"
#include "ksp/tgmres/arnoldi.hpp"
#include "pc/sweep/plan.hpp"

#include <limits>

namespace slant {
namespace {

// v = M^-1 v for the scaled matrix. The triangles are the unscaled one's, and take vectors in the user's numbering.
void solve_scaled(const Executor &exec, const ScaledMatrix &matrix, const Ordering &ordering, Triangles &triangles,
                  Scalar *v, Scalar *scratch) {
  const Index *const position = ordering.position.data(), *const point = ordering.point.data();
  const Real *const row_size = matrix.row_sizes(), *const column_size = matrix.column_sizes();
  for_each(
      exec, matrix.view().rows, SLANT_LAMBDA(Count i) { scratch[i] = v[position[i]] * row_size[position[i]]; });
  triangles.apply(scratch, scratch);
  for_each(
      exec, matrix.view().rows, SLANT_LAMBDA(Count p) { v[p] = scratch[point[p]] * column_size[p]; });
}

} // namespace

// The residual's norm is 1 / |u|, where u' H = 0 for the Hessenberg matrix H, and u begins with 1.
Real probe(const Executor &exec, const ScaledMatrix &scaled, const Ordering &ordering, Triangles &triangles,
           int steps) {
  constexpr Real kRounding = 1000 * std::numeric_limits<Real>::epsilon();
  const Count n = scaled.view().rows;
  if (n == 0) return 0;
  const auto matrix = make_operator(exec, scaled.view(), kBorrowedCsr);
  Buffer<Scalar> v(exec, n), w(exec, n);
  Arnoldi arnoldi;
  Sums sums(exec, Dots::kAll);
  arnoldi.reserve(exec, n, steps, Precision::Full);
  fill_with_noise(exec, n, 0, w.data());
  take_dots(exec, n, w.data(), {sums.expect(Dots::kYY + 1)});
  arnoldi.start(std::sqrt(real_part(sums.wait()[Dots::kYY])));

  std::vector<Scalar> h(steps + 1), u{1};
  Real squares = 1;
  for (int step = 0; step < steps; ++step) {
    arnoldi.extend(w.data(), v.data());
    solve_scaled(exec, scaled, ordering, triangles, v.data(), w.data());
    matrix->apply({v.data(), nullptr, w.data()});
    arnoldi.project(w.data(), h.data());
    Scalar sum = 0;
    for (int k = 0; k <= step; ++k) sum -= u[k] * h[k];
    const Real rest = real_part(h[step + 1]);
    if (!is_finite(sum) || !std::isfinite(rest)) return 1;
    if (rest <= kRounding * magnitude(sum)) return kRounding;
    u.push_back(sum * (1 / rest));
    squares += squared_magnitude(u.back());
  }
  return std::max(kRounding, 1 / std::sqrt(squares));
}

Real amplification(const Executor &exec, const ScaledMatrix &scaled, const Ordering &ordering, Triangles &triangles) {
  const Count n = scaled.view().rows;
  Buffer<Scalar> v(exec, n), w(exec, n);
  fill_with_noise(exec, n, 0, v.data());
  make_operator(exec, scaled.view(), kBorrowedCsr)->apply({v.data(), nullptr, w.data()});
  solve_scaled(exec, scaled, ordering, triangles, w.data(), v.data());
  return largest_magnitude(exec, n, w.data());
}

} // namespace slant
