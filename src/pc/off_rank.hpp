// The entries of a parallel matrix that lie outside this rank's diagonal block.
#pragma once

#include "glue/petsc.hpp"

#include <vector>

namespace slant {

// Collective. The sum of their magnitudes in each row; none on one rank.
PetscErrorCode SumOutsideBlock(Mat A, std::vector<Real> *sums);

// Multiplies by those entries of a parallel AIJ matrix.
class OutsideBlock {
public:
  // Collective. result = b - (those entries) x.
  PetscErrorCode Subtract(Mat A, Vec b, Vec x, Vec result);

private:
  struct ScatterDeleter {
    void operator()(VecScatter scatter) const { PetscCallVoid(VecScatterDestroy(&scatter)); }
  };

  std::pair<PetscObjectId, PetscObjectState> pattern_{0, 0};
  OwnedVec ghosts_;
  std::unique_ptr<std::remove_pointer_t<VecScatter>, ScatterDeleter> scatter_;
};

} // namespace slant
