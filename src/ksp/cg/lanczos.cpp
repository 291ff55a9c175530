#include "ksp/cg/lanczos.hpp"

#include <petscblaslapack.h>

namespace slant {

void Lanczos::append(PetscReal alpha, PetscReal beta) {
  if (size() > 0) off_diagonal_.push_back(std::sqrt(std::abs(beta)) / last_alpha_);
  diagonal_.push_back(1 / alpha + (size() > 0 ? std::abs(beta) / last_alpha_ : 0));
  last_alpha_ = alpha;
}

PetscErrorCode Lanczos::Eigenvalues(std::vector<PetscReal> *values) const {
  std::vector<PetscReal> off_diagonal;
  PetscBLASInt n, one = 1, info;
  PetscReal unused;

  PetscFunctionBegin;
  SlantCall(*values = diagonal_; off_diagonal = off_diagonal_; off_diagonal.push_back(0));
  PetscCall(PetscBLASIntCast(size(), &n));
  PetscCall(PetscFPTrapPush(PETSC_FP_TRAP_OFF));
  LAPACKREALsteqr_("N", &n, values->data(), off_diagonal.data(), &unused, &one, &unused, &info);
  PetscCall(PetscFPTrapPop());
  PetscCheck(info == 0, PETSC_COMM_SELF, PETSC_ERR_LIB, "LAPACK's steqr failed with code %d", int(info));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
