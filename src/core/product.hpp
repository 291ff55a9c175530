// What a product with a matrix computes, and how a kernel ends it.
#pragma once

#include "core/sums.hpp"

namespace slant {

enum class Operation { Plain, Transposed, Hermitian };

// A diagonal matrix, `constant` times `values`. By default it is the identity.
struct Weights {
  const Scalar *values = nullptr; // null for ones
  Scalar constant = 1;

  SLANT_HD Scalar operator[](Count i) const { return values ? constant * load_early(values + i) : constant; }
  bool is_identity() const { return !values && constant == Scalar(1); }
};

// The first sums.count of these dot products of a result y and two other vectors. A null vector is zero.
struct Dots {
  enum Which { kUY, kYY, kUU, kWY, kWU, kAll };

  SumsView sums;
  const Scalar *u = nullptr, *w = nullptr;
  bool conjugates = true; // the first vector of a pair; norms always do
};

// Several vectors side by side, as in a dense matrix.
struct Vectors {
  int count = 1;
  Count x_stride = 0, y_stride = 0; // the latter is also the addend's
};

// y = base + weights (addend + scale A x), and dots. A null vector is zero. The addend may be y; nothing else overlaps
// y. With x as the base, it is a step of Jacobi's method. A product with several vectors only scales and adds.
struct Product {
  const Scalar *x, *addend;
  Scalar *y;
  Real scale = 1;
  Weights weights{};
  Dots dots{};
  const Scalar *base = nullptr;
  Vectors vectors{};

  // Whether it has more to do than to scale and add.
  bool is_fused() const { return changes_rows() || dots.sums.count > 0; }
  bool changes_rows() const { return base || !weights.is_identity(); }
  Product unfused() const { return of_vectors(0, vectors.count); }
  // y += scale A x, for a second part of the matrix.
  Product accumulating() const { return {x, y, y, scale, {}, {}, nullptr, vectors}; }
  // Unfused.
  SLANT_HD Product of_vectors(int first, int count = 1) const {
    const Count from = first * vectors.x_stride, to = first * vectors.y_stride;
    Product part{x + from, addend ? addend + to : nullptr, y + to, scale};
    part.vectors = {count, vectors.x_stride, vectors.y_stride};
    return part;
  }
};

// Kernels read the matrix once for this many vectors.
inline constexpr int kGroupVectors = 8;

SLANT_HD inline Scalar entry_or_zero(const Scalar *vector, Count i) {
  return vector ? load_early(vector + i) : Scalar(0);
}

// Ends a row of an unfused product.
SLANT_HD inline void store_row(const Product &p, Count row, Scalar sum) {
  p.y[row] = (p.addend ? p.addend[row] : Scalar(0)) + sum * p.scale;
}

// A kernel computes the rows of A x from what an ending gathers of x, and hands each to that ending. It loads the
// operands of all its rows before it finishes the first, so that those loads overlap. `terms` are the caller's share of
// the dots.
struct RowEnding {
  static constexpr int kSums = 0;
  using Sum = Scalar;
  struct Operands {
    Scalar addend, weight, base;
  };

  SLANT_HD static Sum gather(const Product &p, Index column) { return load_early(p.x + column); }
  SLANT_HD static Operands load(const Product &p, Count row) {
    return {p.addend ? p.addend[row] : Scalar(0), p.weights[row], entry_or_zero(p.base, row)};
  }
  SLANT_HD static Scalar finish(const Product &p, Count row, const Operands &at, Scalar sum, Scalar *) {
    return p.y[row] = at.base + at.weight * (at.addend + sum * p.scale);
  }
};

struct FusedEnding : RowEnding {
  static constexpr int kSums = Dots::kAll;
  struct Operands : RowEnding::Operands {
    Scalar u, w;
  };

  SLANT_HD static Operands load(const Product &p, Count row) {
    return {RowEnding::load(p, row), entry_or_zero(p.dots.u, row), entry_or_zero(p.dots.w, row)};
  }
  SLANT_HD static void finish(const Product &p, Count row, const Operands &at, Scalar sum, Scalar *terms) {
    add_terms(p.dots, RowEnding::finish(p, row, at, sum, terms), at.u, at.w, terms);
  }

  SLANT_HD static void add_terms(const Dots &dots, Scalar y, Scalar u, Scalar w, Scalar *terms) {
    const auto left = [&](Scalar value) { return dots.conjugates ? conjugate(value) : value; };
    terms[Dots::kUY] += left(u) * y;
    terms[Dots::kYY] += squared_magnitude(y);
    if (dots.sums.count <= Dots::kUU) return;
    terms[Dots::kUU] += squared_magnitude(u);
    terms[Dots::kWY] += left(w) * y;
    terms[Dots::kWU] += left(w) * u;
  }
};

// value * x, except that a zero value gives zero for any x.
SLANT_HD inline Scalar times(Scalar value, Scalar x) { return value * (is_zero(value) ? Scalar(0) : x); }

} // namespace slant
