// The scheme's operators, with the grid's Laplacian L, K = mu^2 I - c^2 L, and H = a L + g diag(potential).
#pragma once

#include "csr_matrix.hpp"
#include "state.hpp"

class Operators {
public:
  // Comes first, and may be repeated for another order.
  PetscErrorCode CreateLaplacian(const State &state);
  // I - i (dt/2) H, so far without a potential. In a real PETSc, each complex entry z is the block
  // [Re z, -Im z; Im z, Re z], less its zeros.
  PetscErrorCode CreatePsiMatrix(const State &state);
  // I + (dt^2/2) K. Only a preconditioner needs its entries; without them it is a shell around L.
  PetscErrorCode CreatePhiMatrix(const State &state, bool with_entries);

  // Sets the potential to the mean of this level's phi and the next's. It writes only the entries that hold it.
  PetscErrorCode UpdatePotential(const State &state) const;
  // y = K x. Taking this from phi's matrix would lose its digits when dt is small.
  PetscErrorCode ApplyK(const Coefficients &equation, Vec x, Vec y) const;

  Mat laplacian() const { return *laplacian_; }
  Mat psi_matrix() const { return psi_matrix_; }
  Mat phi_matrix() const { return phi_shell_ ? Mat(phi_shell_) : Mat(phi_matrix_); }

private:
  std::unique_ptr<CsrMatrix> laplacian_;
  OwnedVec laplacian_diagonal_;
  CsrMatrix psi_matrix_, phi_matrix_;
  OwnedMat phi_shell_;
};
