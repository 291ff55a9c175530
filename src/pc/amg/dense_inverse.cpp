#include "pc/amg/dense_inverse.hpp"

#include "pc/dense_block.hpp"
#include "sparse/rows.hpp"

#include <limits>

namespace slant::amg {
namespace {

// Above the rounding errors that the sums of all finer levels leave in a null vector.
constexpr Real kVanishingPivot = sizeof(Real) == sizeof(double) ? 1e-11 : 1e-5;
// The same for the last pivot of a matrix that is known to be singular.
constexpr Real kVanishingLastPivot = 1e-2;

Buffer<Real> diagonal_sizes(const Executor &exec, const Csr &a) {
  return tabulate<Real>(
      exec, a.rows, SLANT_LAMBDA(Count i) {
        const CsrIndex middle = find(a.column, a.row(i), i);
        Real size = middle < 0 ? 0 : magnitude(a.value[middle]);
        if (size == 0)
          for (CsrIndex k = a.row(i).begin; k < a.row(i).end; ++k) size += magnitude(a.value[k]);
        return size;
      });
}

// Gives each row its turn, by ascending size, and lists the rows in that order. Those of about one size keep theirs,
// whatever the rounding.
void order_by_size(const Executor &exec, Index n, const Real *size, Index *turn, Index *order) {
  constexpr Real kOfEmptyRow = std::numeric_limits<Real>::lowest();
  const Buffer<Real> grades = tabulate<Real>(
      exec, n, SLANT_LAMBDA(Count i) { return size[i] > 0 ? std::round(std::log(size[i])) : kOfEmptyRow; });
  const Real *const grade = grades.data();
  for_each_team(
      exec, n, kLargestTeam, SLANT_LAMBDA(Count i, Team team) {
        Index earlier = 0;
        team.share(Span{0, n}, [&](CsrIndex j) { earlier += j < i ? grade[j] <= grade[i] : grade[j] < grade[i]; });
        earlier = team.sum(earlier);
        if (team.lane == 0) turn[i] = earlier, order[earlier] = Index(i);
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
void eliminate(const Executor &exec, Index n, Index k, Real vanishing, const Scalar *from, Scalar *to, Index *order) {
  for_each_team(
      exec, n, kLargestTeam, SLANT_LAMBDA(Count c, Team team) {
        const Scalar *const pivots = from + Count(k) * n, *const column = from + c * n;
        const CsrIndex p = choose_pivot(pivots, k, n, team);
        const Scalar inverse = magnitude(pivots[p]) > vanishing ? reciprocal(pivots[p]) : Scalar(1);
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

Buffer<Scalar> inverse_of(const Executor &exec, const Csr &a, bool is_singular) {
  const Index n = a.rows;
  const Buffer<Real> sizes = diagonal_sizes(exec, a);
  const Real *const size = sizes.data();
  const Buffer<Real> scales = tabulate<Real>(
      exec, n, SLANT_LAMBDA(Count i) { return size[i] > 0 ? 1 / std::sqrt(size[i]) : 1; });
  Buffer<Index> turns(exec, n), orders(exec, n);
  order_by_size(exec, n, size, turns.data(), orders.data());

  const Real *const scale = scales.data();
  const Index *const turn = turns.data();
  auto current = Buffer<Scalar>::zeros(exec, Count(n) * n);
  Scalar *const dense = current.data();
  for_each_row(
      exec, a, SLANT_LAMBDA(Count i, Team team) {
        team.share(a.row(i), [&](CsrIndex k) {
          dense[Count(turn[a.column[k]]) * n + turn[i]] = a.value[k] * scale[i] * scale[a.column[k]];
        });
      });

  Buffer<Scalar> next(exec, current.size());
  for (Index k = 0; k < n; ++k, std::swap(current, next))
    eliminate(exec, n, k, is_singular && k == n - 1 ? kVanishingLastPivot : kVanishingPivot, current.data(),
              next.data(), orders.data());

  const Index *const order = orders.data();
  const Scalar *const eliminated = current.data();
  Scalar *const inverse = next.data();
  for_each(
      exec, next.size(), SLANT_LAMBDA(Count t) {
        const Index i = Index(t) % n, column = Index(t) / n, j = order[column];
        inverse[Count(i) * n + j] = eliminated[Count(column) * n + turn[i]] * scale[i] * scale[j];
      });
  return next;
}

} // namespace

DenseInverse::DenseInverse(const Executor &exec, const Csr &matrix, bool is_singular)
    : exec_(exec), rows_(matrix.rows),
      inverse_(matrix.rows > 0 ? inverse_of(exec, matrix, is_singular) : Buffer<Scalar>()) {}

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
