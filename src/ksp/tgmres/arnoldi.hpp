// Builds an orthonormal basis across the ranks with one reduction for each vector.
//
// Classical Gram-Schmidt assumes that V^H V = I, and so amplifies every earlier error. Here the reduction that gives
// c = V^H w also measures the newest column of E = V^H V - I, at no cost in memory traffic. The coefficients are then
// h = (I - E) c, which projects on the basis as it really is, so errors do not pile up, not even a single-precision
// basis's. The new norm follows from ||w||^2 - c^H h. Only when that difference cancels is there a second pass.
#pragma once

#include "glue/petsc.hpp"
#include "ksp/tgmres/basis.hpp"

#include <vector>

namespace slant {

// Runs basis.combine() on vectors. `base` may be null or `out`.
PetscErrorCode Combine(Basis &basis, int count, const PetscScalar coefficients[], Vec base, PetscReal scale, Vec out,
                       int column = Combination::kNoColumn);

class Arnoldi {
public:
  // The basis lives where `model` does.
  PetscErrorCode Reserve(Vec model, int columns, bool is_single);

  // Makes v = r / norm the only column.
  PetscErrorCode Start(Vec r, PetscReal norm, Vec v);
  // Gives size() + 1 numbers: w's coefficients in the basis, then the norm of the rest. That norm is zero if the rest
  // is rounding error, and not finite if w is not. w may be overwritten.
  PetscErrorCode Project(Vec w, PetscScalar h[]);
  // Appends the normalised rest of the w that was just projected, and copies it to v.
  PetscErrorCode Extend(Vec w, Vec v);

  Basis &basis() { return basis_; }
  int size() const { return size_; }
  PetscInt second_passes() const { return second_passes_; }

private:
  PetscErrorCode Measure(Vec w, PetscReal *squared_norm, PetscReal *squared_rest);

  Basis basis_;
  int size_ = 0;
  std::vector<PetscScalar> defect_; // the upper triangle of E, packed by columns
  std::vector<PetscScalar> update_; // minus the coefficients that are still to be taken out of w
  PetscReal rest_ = 0;
  PetscInt second_passes_ = 0;
};

} // namespace slant
