// The last level's matrix, inverted by Gauss-Jordan elimination after scaling to a unit diagonal. A pivot that vanishes
// becomes one, so a singular matrix gets a regular inverse, which solves every consistent system. It is definite if the
// matrix is semidefinite.
#pragma once

#include "core/product.hpp"
#include "sparse/csr.hpp"

namespace slant::amg {

class DenseInverse {
public:
  DenseInverse(const Executor &exec, const Csr &matrix);

  // x = op(A)^-1 b. They must not overlap.
  void apply(Operation operation, const Scalar *b, Scalar *x) const;
  Count bytes() const { return inverse_.bytes(); }

private:
  Executor exec_;
  Index rows_;
  Buffer<Scalar> inverse_; // by rows
};

} // namespace slant::amg
