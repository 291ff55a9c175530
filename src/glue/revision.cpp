#include "glue/revision.hpp"

namespace slant {

PetscErrorCode Revision::Read(const Executor &exec, Mat A) {
  PetscBool has_pattern; // that of any other type, such as a dense one, depends on its values
  MatInfo info{};

  PetscFunctionBegin;
  PetscCall(PetscObjectBaseTypeCompareAny(AsObject(A), &has_pattern, MATSEQAIJ, MATSEQBAIJ, MATSEQSBAIJ, MATMPIAIJ,
                                          MATMPIBAIJ, MATMPISBAIJ, ""));
  PetscCall(PetscObjectGetId(AsObject(A), &id_));
  PetscCall(PetscObjectStateGet(AsObject(A), &state_));
  nonzero_state_ = kUnknown;
  if (has_pattern) PetscCall(MatGetNonzeroState(A, &nonzero_state_));
  if (has_pattern) PetscCall(MatGetInfo(A, MAT_LOCAL, &info));
  entries_ = info.nz_used;
  exec_ = exec;
  PetscFunctionReturn(PETSC_SUCCESS);
}

Change Revision::since(const Revision &earlier) const {
  if (nonzero_state_ == kUnknown || exec_ != earlier.exec_ || id_ != earlier.id_ ||
      nonzero_state_ != earlier.nonzero_state_ || entries_ != earlier.entries_)
    return Change::Pattern;
  return state_ == earlier.state_ ? Change::None : Change::Values;
}

} // namespace slant
