// The last level's matrix, inverted by Gauss-Jordan elimination after scaling to a unit diagonal. A pivot that vanishes
// becomes one, so a singular matrix gets a regular inverse, which solves every consistent system. It is definite if the
// matrix is semidefinite. The largest rows come last, so a null vector is pinned at one of those. At a small row, the
// rounding errors of the large ones would all have to leave through weak links.
#pragma once

#include "core/product.hpp"
#include "sparse/csr.hpp"

namespace slant::amg {

class DenseInverse {
public:
  // A matrix may be known to be singular where it cannot show that. An aggregate that covers an island of large
  // coefficients has a small row, but their rounding errors.
  DenseInverse(const Executor &exec, const Csr &matrix, bool is_singular = false);

  // x = op(A)^-1 b. They must not overlap.
  void apply(Operation operation, const Scalar *b, Scalar *x) const;
  Count bytes() const { return inverse_.bytes(); }

private:
  Executor exec_;
  Index rows_;
  Buffer<Scalar> inverse_; // by rows
};

} // namespace slant::amg
