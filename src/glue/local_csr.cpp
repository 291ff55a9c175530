#include "glue/local_csr.hpp"

#include "glue/log.hpp"

#include <limits>

namespace slant {
namespace {

// Leaves room to round up to whole panels of blocks.
constexpr PetscInt kLargestLocalSize = std::numeric_limits<Index>::max() - (1 << 20);

} // namespace

PetscErrorCode GetDiagonalBlock(Mat A, Mat *block) {
  PetscBool has_entries, is_assembled;
  PetscInt rows, cols;

  PetscFunctionBegin;
  PetscCall(MatAssembled(A, &is_assembled));
  PetscCheck(is_assembled, PetscObjectComm(AsObject(A)), PETSC_ERR_ARG_WRONGSTATE, "The matrix is not assembled");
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

PetscErrorCode LocalCsr::Get(const Executor &exec, Mat A) {
  PetscInt rows, cols;
  PetscBool is_aij, done;

  PetscFunctionBegin;
  PetscCall(MatGetLocalSize(A, &rows, &cols));
  PetscCheck(rows <= kLargestLocalSize && cols <= kLargestLocalSize, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "The local matrix is %" PetscInt_FMT " x %" PetscInt_FMT ", but Slant takes at most %" PetscInt_FMT
             " rows and columns on one rank",
             rows, cols, kLargestLocalSize);
  PetscCall(PetscObjectBaseTypeCompare(AsObject(A), MATSEQAIJ, &is_aij));
  if (!is_aij) {
    PetscCall(MatConvert(A, MATSEQAIJ, MAT_INITIAL_MATRIX, &A));
    converted_.reset(A);
  }
  PetscCall(MatGetRowIJ(A, 0, PETSC_FALSE, PETSC_FALSE, &rows, &host_start_, &host_column_, &done));
  PetscCheck(done, PETSC_COMM_SELF, PETSC_ERR_SUP, "The matrix does not give access to its pattern");
  mat_ = A;
  view_ = {Index(rows), Index(cols), rows ? host_start_[rows] : 0, host_start_, nullptr, nullptr};
  PetscCall(IsOnDevice(A, &on_device_));
  on_device_ = on_device_ && exec.on_device() && view_.entries > 0; // without entries it has no arrays there
  if (on_device_) PetscFunctionReturn(GetDeviceArrays(exec));

  if (view_.entries > 0) PetscCall(MatSeqAIJGetArrayRead(A, &values_));
  view_.value = reinterpret_cast<const Scalar *>(values_);
  SlantCall(SetColumns(Executor::host(), host_column_));
  if (exec.on_device()) PetscCall(Upload(exec));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void LocalCsr::SetColumns(const Executor &, const Index *columns) { view_.column = columns; }

void LocalCsr::SetColumns(const Executor &exec, const std::int64_t *columns) {
  copies_.column = narrowed(exec, columns, view_.entries);
  view_.column = copies_.column.data();
}

PetscErrorCode LocalCsr::GetDeviceArrays([[maybe_unused]] const Executor &exec) {
  PetscFunctionBegin;
#ifdef PETSC_HAVE_CUDA
  const std::conditional_t<PETSC_VERSION_LT(3, 26, 0), int, PetscInt> *start, *column;
  PetscCall(MatSeqAIJCUSPARSEGetArrayRead(mat_, &values_));
  view_.value = reinterpret_cast<const Scalar *>(values_);
  // The arrays belong to the matrix; restoring them only clears the pointers.
  PetscCall(MatSeqAIJCUSPARSEGetIJ(mat_, PETSC_FALSE, &start, &column));
  SlantCall(SetColumns(exec, column));
#if PETSC_VERSION_LT(3, 26, 0) && defined(PETSC_USE_64BIT_INDICES)
  SlantCall(copies_.row_start = {exec, host_start_, Count(view_.rows) + 1});
  view_.row_start = copies_.row_start.data();
#else
  view_.row_start = start;
#endif
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode LocalCsr::Upload(const Executor &exec) {
  OwnedCsr uploaded;

  PetscFunctionBegin;
  SlantCall(uploaded = {{exec, view_.row_start, Count(view_.rows) + 1},
                        {exec, view_.column, view_.entries},
                        {exec, view_.value, view_.entries}};
            exec.synchronize());
  copies_ = std::move(uploaded);
  view_ = {view_.rows,          view_.cols, view_.entries, copies_.row_start.data(), copies_.column.data(),
           copies_.value.data()};
  PetscCall(LogCopy(true, copies_.bytes()));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode LocalCsr::Restore() {
  PetscInt rows;
  PetscBool done;

  PetscFunctionBegin;
#ifdef PETSC_HAVE_CUDA
  if (values_ && on_device_) PetscCall(MatSeqAIJCUSPARSERestoreArrayRead(mat_, &values_));
#endif
  if (values_ && !on_device_) PetscCall(MatSeqAIJRestoreArrayRead(mat_, &values_));
  PetscCall(MatRestoreRowIJ(mat_, 0, PETSC_FALSE, PETSC_FALSE, &rows, &host_start_, &host_column_, &done));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
