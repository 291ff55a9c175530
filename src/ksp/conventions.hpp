// What PETSc expects alike of all of Slant's solvers.
#pragma once

#include "glue/petsc.hpp"

#include <petsc/private/kspimpl.h>

namespace slant {

// KSPBuildSolution() may come without a vector, and the solver then lends one that it keeps.
class BuiltSolution {
public:
  // Leaves x alone unless it is null.
  PetscErrorCode Provide(KSP ksp, Vec *x) {
    PetscFunctionBegin;
    if (!*x && !kept_) {
      PetscCall(VecDuplicate(ksp->vec_sol, x));
      kept_.reset(*x);
    }
    if (!*x) *x = kept_.get();
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  void reset() { kept_.reset(); }

private:
  OwnedVec kept_;
};

inline PetscErrorCode CheckRestart(KSP ksp, PetscInt restart) {
  PetscFunctionBegin;
  PetscCheck(restart >= 1, PetscObjectComm(AsObject(ksp)), PETSC_ERR_ARG_OUTOFRANGE,
             "Restart %" PetscInt_FMT " must be positive", restart);
  PetscFunctionReturn(PETSC_SUCCESS);
}

inline PetscErrorCode RefuseDiagonalScale(KSP ksp) {
  bool is_scaled;

  PetscFunctionBegin;
  PetscCall(HasDiagonalScale(ksp->pc, &is_scaled));
  PetscCheck(!is_scaled, PetscObjectComm(AsObject(ksp)), PETSC_ERR_SUP,
             "%s does not support PCSetDiagonalScale(); tgmres does", AsObject(ksp)->type_name);
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
