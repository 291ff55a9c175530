// The matrix that is factored: R (A + shift I) C in the order of elimination, where the diagonal matrices R and C give
// every row and column a largest entry of size one. Of the ways to do so, it takes one that leaves the diagonal large.
#pragma once

#include "pc/parilut/split.hpp"

namespace slant {

class ScaledMatrix {
public:
  // Row and column i of `matrix` become number position[i].
  ScaledMatrix(const Executor &exec, const Csr &matrix, const Index *position);

  // Takes the values of a matrix with the same pattern. Without `scales`, R is a multiple of the identity and C is
  // that.
  void load(const Csr &matrix, Scalar shift, bool scales);
  // Moves every diagonal entry by this much, in the direction of its own sign. Zero restores what was loaded.
  void displace_diagonal(Scalar amount);
  Split view() const { return scaled_.view(); }
  // The inverses of R and C.
  const Real *row_sizes() const { return row_size_.data(); }
  const Real *column_sizes() const { return column_size_.data(); }

  // Whether each entry of the unscaled matrix has the magnitude of its mirror image.
  bool is_symmetric() const { return is_symmetric_; }
  // The sum of all row sums, each relative to its diagonal entry's sign. For a wave equation, its real part is
  // minus the mass term, and its imaginary part tells on which side the damping lies.
  Scalar signed_sum() const;

  // From factors of this matrix, the values of L D + D + U for factors of the unscaled one, D being U's diagonal.
  Buffer<Scalar> unscaled_triangles(const Split &factors) const;

private:
  Executor exec_;
  OwnedSplit scaled_;
  Buffer<CsrIndex> origin_; // the matrix's entry, or a number past its end for a diagonal that it lacks
  Buffer<Real> row_size_, column_size_;
  Buffer<Scalar> loaded_diagonal_; // while it is displaced
  bool is_symmetric_ = false;
};

} // namespace slant
