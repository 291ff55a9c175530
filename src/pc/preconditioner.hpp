// An approximate inverse M^-1 of a square matrix, on one executor.
#pragma once

#include "mat/operator.hpp"

#include <optional>

namespace slant {

class Triangles;

// Applying neither allocates nor waits, so a CUDA graph can replay it until the next update. Only one
// that spans several ranks waits, for its messages.
class Preconditioner {
public:
  virtual ~Preconditioner() = default;

  // Takes a matrix with the pattern that it was made for, and returns the first row without a usable pivot.
  virtual std::optional<Index> update(const Csr &matrix) = 0;
  virtual bool has_transpose() const = 0;

  // z = M^-1 r, or z = M^-T r if transposed. r may be z.
  virtual void apply(Operation operation, const Scalar *r, Scalar *z) = 0;
  // Null unless it holds the very triangles of A, which then smooth without a product.
  virtual Triangles *smoothing_triangles() { return nullptr; }

  virtual double flops() const = 0;
};

} // namespace slant
