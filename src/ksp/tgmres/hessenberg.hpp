// The small least-squares problem of a GMRES cycle, kept triangular by Givens rotations. Every rank holds all of it.
#pragma once

#include "glue/petsc.hpp"

#include <algorithm>
#include <vector>

namespace slant {

class Hessenberg {
public:
  void Clear() { size_ = earlier_size_ = 0; }
  // This and NextColumn() throw if memory runs out.
  void Start(PetscReal residual_norm);

  // Room for size() + 2 numbers. Append() takes them, unless they depend on the earlier columns.
  PetscScalar *NextColumn();
  bool Append();

  int size() const { return size_; }
  PetscReal ResidualNorm() const { return PetscAbsScalar(rhs_[size_]); }
  // The size() coefficients that minimise the residual.
  const PetscScalar *Solve();

  // Estimates for the preconditioned operator, from the longest cycle since Clear(): the last may be very short.
  // As in KSPGMRES, the singular values are 1 before any iteration.
  int longest() const { return std::max(size_, earlier_size_); }
  PetscErrorCode ExtremeSingularValues(PetscReal *largest, PetscReal *smallest) const;
  PetscErrorCode Eigenvalues(PetscReal real[], PetscReal imaginary[]) const;

private:
  std::size_t Index(int i, int j) const { return std::size_t(j) * (j + 3) / 2 + i; }
  std::vector<PetscScalar> Dense(int rows) const;

  int size_ = 0, earlier_size_ = 0;
  PetscReal start_ = 0, scale_ = 0;                       // the first residual norm, and the largest entry
  std::vector<PetscScalar> original_, rotated_, earlier_; // packed by columns
  std::vector<PetscScalar> cosine_, sine_, rhs_, solution_;
};

} // namespace slant
