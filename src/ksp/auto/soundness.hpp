// The norm that an answer is judged in. A few large rows, such as those of a penalty, can make up all of |b|, and then
// a small |r| says nothing about the others. So rows that are small count for more:
//
//   w_i = max(1, c / |a_i|),   c = |b| / (10 |D^-1 b|),   D = diag |a_i|,   where |a_i| is the row's sum of magnitudes.
//
// A residual with |w r| <= tol |b| meets the tolerance as it is, and within ten times after the rows are scaled to one
// size. Where the rows are alike, w = 1. All that takes the ranks is collective, and waits.
#pragma once

#include "distributed/ranks.hpp"
#include "sparse/csr.hpp"

namespace slant::automatic {

struct RowWeights {
  const Real *size = nullptr; // null for ones
  Real level = 0;             // c

  SLANT_HD Real operator[](Count i) const { return size && size[i] > 0 && size[i] < level ? level / size[i] : 1; }
};

struct Norms {
  Real plain, weighted, scaled; // |r|, |w r| and |D^-1 r|; the last is zero without sizes
};
Norms norms_of(const Executor &exec, Ranks &ranks, Count rows, RowWeights weights, const Scalar *r);

// For a right-hand side.
struct Reference {
  RowWeights weights;
  Norms norms; // before it was weighed
};
Reference weigh_rows(const Executor &exec, Ranks &ranks, Count rows, const Real *size, const Scalar *b);

// Sets D and its inverse, with ones for rows of zeros.
void tabulate_sizes(const Executor &exec, Count rows, const Real *size, Scalar *values, Scalar *reciprocals);

// Clears each entry of r = b - A x that the rounding errors of its own row can explain: Oettli and Prager, Numer. Math.
// 6, 1964. No correction can remove those, and they may hide the rest. It takes the given share of their bound.
void drop_rounding_errors(const Executor &exec, const Csr &corner, Real share, const Scalar *b, const Scalar *x,
                          Scalar *r);
// Adds that share of the bound to each entry, with the sign of x's. If x is mostly a null vector, no errors are worse.
void add_aligned_errors(const Executor &exec, const Csr &corner, Real share, const Scalar *b, const Scalar *x,
                        Scalar *r);

} // namespace slant::automatic
