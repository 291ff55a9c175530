#include "solver.hpp"

#include "driver.hpp"
#include "owned.hpp"

PetscErrorCode PreferTrueResidual(KSP ksp) {
  const char *prefix;
  PetscBool side_given, norm_given, can;

  PetscFunctionBeginUser;
  PetscCall(KSPGetOptionsPrefix(ksp, &prefix));
  PetscCall(PetscOptionsHasName(nullptr, prefix, "-ksp_pc_side", &side_given));
  PetscCall(PetscOptionsHasName(nullptr, prefix, "-ksp_norm_type", &norm_given));
  PetscCall(PetscObjectTypeCompareAny(reinterpret_cast<PetscObject>(ksp), &can, KSPTGMRES, KSPSLANTCG, KSPSLANTBCGS,
                                      KSPGMRES, KSPLGMRES, KSPCG, KSPBCGS, KSPRICHARDSON, ""));
  if (can && !side_given && !norm_given) PetscCall(KSPSetNormType(ksp, KSP_NORM_UNPRECONDITIONED));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ReadInnerOptions(KSP ksp) {
  bool has_unread;
  PC pc;
  Mat A;
  OwnedVec x, y;

  PetscFunctionBeginUser;
  PetscCall(HasUnreadOptions(&has_unread));
  if (!has_unread) PetscFunctionReturn(kSuccess);
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(KSPGetOperators(ksp, &A, nullptr));
  PetscCall(MatCreateVecs(A, x.address(), y.address()));
  PetscCall(VecSet(x, 1));
  PetscCall(PCApply(pc, x, y));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode SolveOrAbandon(KSP ksp, Vec b, Vec x) {
  PetscFunctionBeginUser;
  PetscCall(PetscObjectReference(reinterpret_cast<PetscObject>(ksp)));
  PetscCall(KSPSolve(ksp, b, x));
  PetscCall(PetscObjectDereference(reinterpret_cast<PetscObject>(ksp)));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode SolveOrFail(KSP ksp, Vec b, Vec x, const char *subject, PetscInt64 *iterations) {
  KSPConvergedReason reason;
  PetscInt count;

  PetscFunctionBeginUser;
  PetscCall(SolveOrAbandon(ksp, b, x));
  PetscCall(KSPGetConvergedReason(ksp, &reason));
  PetscCall(KSPGetIterationNumber(ksp, &count));
  PetscCheck(reason > 0, PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED,
             "%s did not converge (%s after %" PetscInt_FMT " iterations)", subject, KSPConvergedReasons[reason],
             count);
  *iterations += count;
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode NameMatrixType(Mat A, std::string *name) {
  MatType storage, type;

  PetscFunctionBeginUser;
  PetscCall(MatGetType(A, &type));
  PetscCall(MatSlantGetStorageType(A, &storage));
  *name = storage ? std::string(storage) + " over " + type : type;
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode DescribeSolver(const char *name, KSP ksp) {
  PC pc;
  Mat A;
  KSPType method;
  PCType preconditioner;
  std::string type;

  PetscFunctionBeginUser;
  PetscCall(KSPGetType(ksp, &method));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCGetType(pc, &preconditioner));
  PetscCall(KSPGetOperators(ksp, &A, nullptr));
  PetscCall(NameMatrixType(A, &type));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "solver %s: %s with %s on %s\n", name, method, preconditioner, type.c_str()));
  PetscFunctionReturn(kSuccess);
}
