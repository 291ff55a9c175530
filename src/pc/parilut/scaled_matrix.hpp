// The matrix that is factored: R (A + shift I) C in the order of elimination, where the diagonal matrices R and C give
// every row and column a largest entry of size one.
#pragma once

#include "pc/parilut/split.hpp"

namespace slant {

class ScaledMatrix {
public:
  // Row and column i of `matrix` become number position[i].
  ScaledMatrix(const Executor &exec, const Csr &matrix, const Index *position);

  // Takes the values of a matrix with the same pattern. Without `scales`, R is a multiple of the identity and C is
  // that.
  void load(const Csr &matrix, Real shift, bool scales);
  Split view() const { return scaled_.view(); }
  // The inverses of R and C.
  const Real *row_sizes() const { return row_size_.data(); }
  const Real *column_sizes() const { return column_size_.data(); }

  void remember_sizes();
  // The most that an entry's size has changed since then.
  Real drift() const;

  // From factors of this matrix, the values of L D + D + U for factors of the unscaled one, D being U's diagonal.
  Buffer<Scalar> unscaled_triangles(const Split &factors) const;

private:
  Executor exec_;
  OwnedSplit scaled_;
  Buffer<CsrIndex> origin_; // the matrix's entry, or a number past its end for a diagonal that it lacks
  Buffer<Real> row_size_, column_size_;
  Buffer<float> remembered_;
};

} // namespace slant
