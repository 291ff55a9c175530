#include "ksp/auto/null_basis.hpp"

#include "core/reduce.hpp"

namespace slant::automatic {
namespace {

// Makes x orthogonal to the direction u, by a multiple of diag(size) u. Either is all ones if it is null. Without
// sizes, it returns the squared norm of what was removed.
Real remove_direction(const Executor &exec, Ranks &ranks, Count rows, const Scalar *direction, const Real *size,
                      Scalar *x) {
  const auto own = sum_of(
      exec, rows, SLANT_LAMBDA(Count i) {
        const Scalar u = direction ? direction[i] : Scalar(1), term = conjugate(u) * x[i];
        return Totals<double, 3>{{real_part(term), imaginary_part(term), squared_magnitude(u) * (size ? size[i] : 1)}};
      });
  const auto [re, im, squares] = ranks.totals(own[0], own[1], own[2]);
  if (squares == 0) return 0;
  const Scalar share = scalar_of(Real(re / squares), Real(im / squares));
  for_each(
      exec, rows, SLANT_LAMBDA(Count i) { x[i] -= (direction ? share * direction[i] : share) * (size ? size[i] : 1); });
  return squared_magnitude(share) * Real(squares);
}

} // namespace

Real NullBasis::remove(const Executor &exec, Ranks &ranks, Count rows, Scalar *x) const {
  Real removed = has_constants ? remove_direction(exec, ranks, rows, nullptr, nullptr, x) : 0;
  for (const Buffer<Scalar> &vector : vectors)
    removed += remove_direction(exec, ranks, rows, vector.data(), nullptr, x);
  return std::sqrt(removed);
}

void NullBasis::remove_by_size(const Executor &exec, Ranks &ranks, Count rows, const Real *size, Scalar *x) const {
  if (has_constants) remove_direction(exec, ranks, rows, nullptr, size, x);
  for (const Buffer<Scalar> &vector : vectors) remove_direction(exec, ranks, rows, vector.data(), size, x);
}

} // namespace slant::automatic
