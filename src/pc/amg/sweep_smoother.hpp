// Symmetric Gauss-Seidel within each rank as a level's smoother, for users who ask for it.
#pragma once

#include "pc/amg/coarsening.hpp"
#include "pc/amg/packed.hpp"
#include "pc/lusgs/gauss_seidel.hpp"

namespace slant::amg {

class SweepSmoother {
public:
  explicit SweepSmoother(const Context &context) : context_(context) {}

  // Collective, and always for the same pattern. Returns whether every pivot is usable.
  bool update(const LevelMatrix &matrix);
  // As Smoother::smooth().
  void smooth(Operation operation, Packed &packed, const Scalar *b, Scalar *x, bool from_zero, Scalar *scratch);

private:
  const Context &context_;
  Index rows_ = 0;
  bool has_neighbours_ = false; // any rank
  std::optional<GaussSeidel> sweeps_;
};

} // namespace slant::amg
