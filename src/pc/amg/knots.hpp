// Points that are tied far more to each other than to the rest, as the corners of a sliver are. A point smoother cannot
// move them together, so each knot gets one pivot block.
#pragma once

#include "core/product.hpp"
#include "pc/amg/links.hpp"

namespace slant::amg {

class Knots {
public:
  // For a matrix without blocks. Each point names the lowest among itself and those tied to it, and two to eight
  // points that name the same one are a knot.
  Knots(const Executor &exec, const Links &links);

  // Turns a step y = x + w d^-1 r, with the given inverses of point pivots, into one with the knots' pivots. A null x
  // is zero.
  void correct(Operation operation, const Scalar *point_inverse, const Scalar *x, Scalar *y) const;

  Count points() const { return member_.size(); }
  Count bytes() const;

private:
  Executor exec_;
  Buffer<CsrIndex> start_, inverse_start_; // by knot
  Buffer<Index> member_;
  Buffer<Scalar> inverse_;
};

} // namespace slant::amg
