// An approximate inverse M^-1 of a square matrix, on one executor.
#pragma once

#include "mat/operator.hpp"

#include <optional>

namespace slant {

// Applying and smoothing neither allocate nor wait, so a CUDA graph can replay them until the next update. Only one
// that spans several ranks waits, for its messages.
class Preconditioner {
public:
  virtual ~Preconditioner() = default;

  // Takes a matrix with the pattern that it was made for, and returns the first row without a usable pivot.
  virtual std::optional<Index> update(const Csr &matrix) = 0;
  virtual bool has_transpose() const = 0;

  // z = M^-1 r, or z = M^-T r if transposed. r may be z.
  virtual void apply(Operation operation, const Scalar *r, Scalar *z) = 0;
  // x += M^-1 (b - A x), where A is `matrix`, and `scratch` is as long as x.
  virtual void smooth(Operator *matrix, const Scalar *b, Scalar *x, bool from_zero, Scalar *scratch) = 0;
  // Whether smoothing works on its own copy of A. `matrix` may then be null.
  virtual bool smooths_alone() const { return false; }

  virtual double flops() const = 0;
};

} // namespace slant
