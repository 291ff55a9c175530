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
  Knots(const Executor &exec, const Links &links, bool transposes);

  // Sets y = x + weight D^-1 (b - A x) in the knots' rows. A null x is zero.
  void step(Operation operation, Real weight, const Scalar *b, const Scalar *x, Scalar *y) const;

  Count points() const { return member_.size(); }
  Count bytes() const;

private:
  Executor exec_;
  Buffer<CsrIndex> start_, inverse_start_; // by knot
  Buffer<Index> member_;
  Buffer<Scalar> inverse_;
  OwnedBlockCsr rows_, columns_; // of the matrix, by member
};

} // namespace slant::amg
