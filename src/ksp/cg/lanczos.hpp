// The tridiagonal matrix that CG's scalars define, whose eigenvalues estimate those of M^-1 A: Saad, Iterative Methods
// for Sparse Linear Systems, 2nd ed., SIAM 2003, section 6.7.3.
#pragma once

#include "glue/petsc.hpp"

#include <vector>

namespace slant {

class Lanczos {
public:
  void clear() { diagonal_.clear(), off_diagonal_.clear(); }
  // The length of a step, and the beta that made its direction. It throws if memory runs out.
  void append(PetscReal alpha, PetscReal beta);

  PetscInt size() const { return PetscInt(diagonal_.size()); }
  // Ascending.
  PetscErrorCode Eigenvalues(std::vector<PetscReal> *values) const;

private:
  std::vector<PetscReal> diagonal_, off_diagonal_;
  PetscReal last_alpha_ = 0;
};

} // namespace slant
