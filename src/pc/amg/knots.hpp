// Points that are tied far more to each other than to the rest, as the corners of a sliver are. A point smoother cannot
// move them together, so each knot gets one pivot block. A knot may span ranks, and all of this is collective.
#pragma once

#include "pc/amg/coarsening.hpp"
#include "pc/amg/packed.hpp"

namespace slant::amg {

class Knots {
public:
  // For a matrix without blocks. Each point names the lowest among itself and those tied to it, and two to eight
  // points that name the same one are a knot.
  Knots(const Context &context, const LevelMatrix &matrix);

  // Turns a step y = x + w d^-1 r, with the given inverses of point pivots, into one with the knots' pivots. A null x
  // is zero.
  void correct(Operation operation, const Scalar *point_inverse, const Scalar *x, Scalar *y);

  // On this rank.
  Count points() const { return members_.size(); }
  Count bytes() const;

private:
  Executor exec_;
  Buffer<Index> members_;         // the own points in knots
  std::optional<Packed> inverse_; // of the pivots, by members; none if no rank has a knot
  Buffer<Scalar> residual_, step_;
};

} // namespace slant::amg
