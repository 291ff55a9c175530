// The polynomials in a cell: products of Legendre polynomials along the axes, whose degrees add up to less than the
// order. Each has a mean square of 1, so a flux's coefficients are its moments, and the first is its mean.
#pragma once

#include "deck.hpp"

class Basis {
public:
  static constexpr int kMostOrder = 8, kMostSize = kMostOrder * (kMostOrder + 1) * (kMostOrder + 2) / 6;
  using Degrees = std::array<int, 3>;
  // What each polynomial of one axis gives at a point, or over a stretch.
  using Values = std::array<double, kMostOrder>;

  explicit Basis(int dim = 2, int order = 1);

  int order() const { return order_; }
  // The moments of a lower order come first, in the same sequence.
  int size() const { return int(degrees_.size()); }
  const Degrees &degrees(int moment) const { return degrees_[moment]; }
  // The moments that differ from this one only along the axis, by rising degree.
  const std::vector<int> &line(int moment, int axis) const { return lines_[moment][axis]; }

  // Evaluates a polynomial on a lattice, with x running fastest.
  void Expand(const double *moments, const std::array<const std::vector<Values> *, 3> &lattice, Reals *values) const;

private:
  int order_;
  std::vector<Degrees> degrees_;
  std::vector<std::array<std::vector<int>, 3>> lines_;
};

// Places run from 0 to 1 across a cell.
Basis::Values LegendreAt(double place);
Basis::Values LegendreIntegrals(double from, double to);
