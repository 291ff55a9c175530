#include "pc/diagonal_block.hpp"

#include "glue/location.hpp"

namespace slant {

PetscErrorCode GetDiagonalBlock(Mat A, Mat *block) {
  PetscBool has_entries;
  PetscInt rows, cols;

  PetscFunctionBegin;
  PetscCall(MatHasOperation(A, MATOP_GET_ROW, &has_entries));
  PetscCheck(has_entries, PetscObjectComm(AsObject(A)), PETSC_ERR_SUP,
             "This preconditioner needs entries, which a matrix of type %s does not give. Pass an assembled matrix as "
             "the last argument of KSPSetOperators()",
             AsObject(A)->type_name);
  PetscCall(MatGetLocalSize(A, &rows, &cols));
  PetscCheck(rows == cols, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "This rank's diagonal block is %" PetscInt_FMT " x %" PetscInt_FMT ", but must be square", rows, cols);
  PetscCall(MatGetDiagonalBlock(A, block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DiagonalBlock::Get(const Executor &exec, Mat A) {
  Mat block;
  PetscBool is_aij, is_blocked, is_assembled;
  PetscObjectId id;
  PetscObjectState nonzero_state;
  bool on_device;

  PetscFunctionBegin;
  PetscCall(MatAssembled(A, &is_assembled));
  PetscCheck(is_assembled, PetscObjectComm(AsObject(A)), PETSC_ERR_ARG_WRONGSTATE, "The matrix is not assembled");
  PetscCall(GetDiagonalBlock(A, &block));
  PetscCall(PetscObjectGetId(AsObject(block), &id));
  PetscCall(MatGetNonzeroState(block, &nonzero_state));
  PetscCall(PetscObjectBaseTypeCompare(AsObject(block), MATSEQAIJ, &is_aij));
  PetscCall(PetscObjectTypeCompareAny(AsObject(block), &is_blocked, MATSEQBAIJ, MATSEQSBAIJ, ""));
  if (!is_aij) {
    PetscCall(MatConvert(block, MATSEQAIJ, MAT_INITIAL_MATRIX, &block));
    converted_.reset(block);
  }
  PetscCall(IsOnDevice(block, &on_device));
  PetscCall(csr_.Get(on_device ? exec : Executor::host(), block));
  // A matrix without entries has no arrays on the device.
  if (exec.on_device() && (!on_device || csr_.view().entries == 0)) PetscCall(Upload(exec));
  if (is_aij || is_blocked) key_ = {id, nonzero_state, csr_.view().entries};
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DiagonalBlock::Upload(const Executor &exec) {
  const Csr &host = csr_.view();

  PetscFunctionBegin;
  SlantCall(uploaded_ = {{exec, host.row_start, Count(host.rows) + 1},
                         {exec, host.column, host.entries},
                         {exec, host.value, host.entries}};
            exec.synchronize());
#ifdef PETSC_HAVE_CUDA
  PetscCall(PetscLogCpuToGpu(uploaded_->row_start.bytes() + uploaded_->column.bytes() + uploaded_->value.bytes()));
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
