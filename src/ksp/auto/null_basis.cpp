#include "ksp/auto/null_basis.hpp"

#include "core/reduce.hpp"

namespace slant::automatic {
namespace {

// Without a direction it takes the constants. Returns the squared norm of what was removed.
Real remove_direction(const Executor &exec, Ranks &ranks, Count rows, const Scalar *direction, Scalar *x) {
  const auto own = sum_of(
      exec, rows, SLANT_LAMBDA(Count i) {
        const Scalar u = direction ? direction[i] : Scalar(1), term = conjugate(u) * x[i];
        return Totals<double, 3>{{real_part(term), imaginary_part(term), squared_magnitude(u)}};
      });
  const auto [re, im, squares] = ranks.totals(own[0], own[1], own[2]);
  if (squares == 0) return 0;
  const Scalar share = scalar_of(Real(re / squares), Real(im / squares));
  for_each(
      exec, rows, SLANT_LAMBDA(Count i) { x[i] -= direction ? share * direction[i] : share; });
  return squared_magnitude(share) * Real(squares);
}

} // namespace

Real NullBasis::remove(const Executor &exec, Ranks &ranks, Count rows, Scalar *x) const {
  Real removed = has_constants ? remove_direction(exec, ranks, rows, nullptr, x) : 0;
  for (const Buffer<Scalar> &vector : vectors) removed += remove_direction(exec, ranks, rows, vector.data(), x);
  return std::sqrt(removed);
}

} // namespace slant::automatic
