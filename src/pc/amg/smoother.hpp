// Steps x += w_k D^-1 (b - A x), with Chebyshev's weights for [1/3, 1]. D is made so large that the spectrum of D^-1 A
// lies in the unit disc, so the steps converge for any definite matrix: Baker, Falgout, Kolev and Yang, "Multigrid
// smoothers for ultraparallel computing", SIAM J. Sci. Comput. 33(5), 2011. Without blocks, D holds the rows' 1-norms.
#pragma once

#include "pc/amg/coarsening.hpp"
#include "pc/amg/knots.hpp"
#include "pc/amg/packed.hpp"

namespace slant::amg {

// A block diagonal matrix, times `scale`.
struct InversePivots {
  const Scalar *value = nullptr;
  int size = 1;
  Real scale = 1;
  int row_stride = 1, column_stride = 1;

  SLANT_HD Scalar row_times(Count point, int r, const Scalar *x) const {
    const Scalar *const row = value + point * size * size + r * row_stride;
    Scalar sum = 0;
    for (int c = 0; c < size; ++c) sum += load_early(row + c * column_stride) * x[c];
    return sum * scale;
  }
  InversePivots as(Operation operation) const {
    return operation == Operation::Plain ? *this : InversePivots{value, size, scale, column_stride, row_stride};
  }
};

class Smoother {
public:
  // What suits a level. On a dominant stencil the bounds from 1-norms are sharp. Elsewhere, blocks get their bound
  // from power steps, and the finest level without blocks is searched for knots.
  enum class Level { Stencil, Finest, Coarse };

  // Collective. `packed` multiplies by the matrix.
  Smoother(const Context &context, const LevelMatrix &matrix, Packed &packed, Level level);

  // Collective, for op(A). `scratch` is as long as x. With frozen ghosts, which need a matrix without blocks, all steps
  // take those that x had at the start. The steps are then one of block Jacobi over the ranks, and as symmetric.
  void smooth(Operation operation, Packed &packed, const Scalar *b, Scalar *x, bool from_zero, Scalar *scratch,
              bool freezes_ghosts);

  // D^-1, but for knots, scaled so that D^-1 A has a spectral radius of about one.
  InversePivots pivots() const;
  Count points_in_knots() const { return knots_ ? knots_->points() : 0; }
  Count bytes() const { return inverse_.bytes() + (knots_ ? knots_->bytes() : 0); }

private:
  Real weight(int step) const;
  void smooth_points(Operation operation, Packed &packed, const Scalar *b, Scalar *x, bool from_zero, Scalar *scratch,
                     bool freezes_ghosts);

  Executor exec_;
  Index rows_;
  int block_, steps_;
  Buffer<Scalar> inverse_; // the blocks of D^-1, by columns
  Real radius_ = 1, bound_ = 1;
  std::optional<Knots> knots_;
};

} // namespace slant::amg
