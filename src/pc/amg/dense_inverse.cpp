#include "pc/amg/dense_inverse.hpp"

#include "pc/dense_block.hpp"
#include "sparse/rows.hpp"

namespace slant::amg {
namespace {

// Above the rounding errors that the sums of all finer levels leave in a null vector.
constexpr Real kVanishingPivot = sizeof(Real) == sizeof(double) ? 1e-11 : 1e-5;

Buffer<Real> unit_diagonal_scales(const Executor &exec, const Csr &a) {
  return tabulate<Real>(
      exec, a.rows, SLANT_LAMBDA(Count i) {
        const CsrIndex middle = find(a.column, a.row(i), i);
        Real size = middle < 0 ? 0 : magnitude(a.value[middle]);
        if (size == 0)
          for (CsrIndex k = a.row(i).begin; k < a.row(i).end; ++k) size += magnitude(a.value[k]);
        return size > 0 ? 1 / std::sqrt(size) : 1;
      });
}

// The row, from k on, that becomes row k. A semidefinite matrix keeps its diagonal, and so its symmetry.
SLANT_HD CsrIndex choose_pivot(const Scalar *column, Index k, Index n, Team team) {
  Real largest = 0;
  team.share(Span{k, n}, [&](CsrIndex r) { largest = std::max(largest, squared_magnitude(column[r])); });
  largest = team.max(largest);
  if (10 * magnitude(column[k]) >= std::min(largest, std::sqrt(largest)) || largest <= kVanishingPivot) return k;
  CsrIndex first = n - 1;
  team.share(Span{k, n}, [&](CsrIndex r) {
    if (2 * squared_magnitude(column[r]) >= largest) first = std::min(first, r);
  });
  return team.min(first);
}

// Step k, from one matrix into another, both by columns. Every team finds the pivot for itself, so a step is a single
// kernel. `order` follows the exchanges of rows.
void eliminate(const Executor &exec, Index n, Index k, const Scalar *from, Scalar *to, Index *order) {
  for_each_team(
      exec, n, kLargestTeam, SLANT_LAMBDA(Count c, Team team) {
        const Scalar *const pivots = from + Count(k) * n, *const column = from + c * n;
        const CsrIndex p = choose_pivot(pivots, k, n, team);
        const Scalar inverse = magnitude(pivots[p]) > kVanishingPivot ? reciprocal(pivots[p]) : Scalar(1);
        const Scalar factor = c == k ? inverse : column[p] * inverse;
        const auto entry = [&](CsrIndex r) { return (c == k ? Scalar(0) : column[r]) - pivots[r] * factor; };
        Scalar *const out = to + c * n;
        team.share(Span{0, n}, [&](CsrIndex r) { out[r] = entry(r); });
        team.synchronize();
        if (team.lane > 0) return;
        out[p] = entry(k);
        out[k] = factor;
        if (c == k) exchange_values(order[k], order[p]);
      });
}

Buffer<Scalar> inverse_of(const Executor &exec, const Csr &a) {
  const Index n = a.rows;
  const Buffer<Real> scales = unit_diagonal_scales(exec, a);
  const Real *const scale = scales.data();
  auto current = Buffer<Scalar>::zeros(exec, Count(n) * n);
  Scalar *const dense = current.data();
  for_each_row(
      exec, a, SLANT_LAMBDA(Count i, Team team) {
        team.share(a.row(i),
                   [&](CsrIndex k) { dense[Count(a.column[k]) * n + i] = a.value[k] * scale[i] * scale[a.column[k]]; });
      });

  Buffer<Scalar> next(exec, current.size());
  Buffer<Index> orders = ascending<Index>(exec, n);
  for (Index k = 0; k < n; ++k, std::swap(current, next))
    eliminate(exec, n, k, current.data(), next.data(), orders.data());

  const Index *const order = orders.data();
  const Scalar *const eliminated = current.data();
  Scalar *const inverse = next.data();
  for_each(
      exec, next.size(), SLANT_LAMBDA(Count t) {
        const Index i = Index(t) % n, j = order[Index(t) / n];
        inverse[Count(i) * n + j] = eliminated[t] * scale[i] * scale[j];
      });
  return next;
}

} // namespace

DenseInverse::DenseInverse(const Executor &exec, const Csr &matrix)
    : exec_(exec), rows_(matrix.rows), inverse_(matrix.rows > 0 ? inverse_of(exec, matrix) : Buffer<Scalar>()) {}

void DenseInverse::apply(Operation operation, const Scalar *b, Scalar *x) const {
  const Index n = rows_, across = operation == Operation::Plain ? 1 : n, down = operation == Operation::Plain ? n : 1;
  const Scalar *const inverse = inverse_.data();
  for_each_team(
      exec_, n, kLargestTeam, SLANT_LAMBDA(Count i, Team team) {
        Scalar sum = 0;
        team.share(Span{0, n}, [&](CsrIndex j) { sum += inverse[i * down + j * across] * b[j]; });
        sum = team.sum(sum);
        if (team.lane == 0) x[i] = sum;
      });
}

} // namespace slant::amg
