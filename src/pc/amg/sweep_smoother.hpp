// Symmetric Gauss-Seidel as a level's smoother, for users who ask for it.
#pragma once

#include "pc/amg/settings.hpp"
#include "pc/lusgs/gauss_seidel.hpp"

namespace slant::amg {

class SweepSmoother {
public:
  SweepSmoother(const Context &context, const Csr &matrix, int block);

  // For the same pattern. Returns whether every pivot is usable.
  bool update(const Csr &matrix);
  // As Smoother::smooth().
  void smooth(Operation operation, Operator &packed, const Scalar *b, Scalar *x, bool from_zero, Scalar *scratch);

private:
  const Context &context_;
  Index rows_;
  GaussSeidel sweeps_;
};

} // namespace slant::amg
