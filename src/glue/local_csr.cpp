#include "glue/local_csr.hpp"

#include <limits>

namespace slant {
namespace {

// Leaves room to round up to whole panels of blocks.
constexpr PetscInt kLargestLocalSize = std::numeric_limits<Index>::max() - (1 << 20);

} // namespace

PetscErrorCode LocalCsr::Get(const Executor &exec, Mat A) {
  PetscInt rows, cols;
  PetscBool done;

  PetscFunctionBegin;
  PetscCall(MatGetLocalSize(A, &rows, &cols));
  PetscCheck(rows <= kLargestLocalSize && cols <= kLargestLocalSize, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "The local matrix is %" PetscInt_FMT " x %" PetscInt_FMT ", but Slant takes at most %" PetscInt_FMT
             " rows and columns on one rank",
             rows, cols, kLargestLocalSize);
  PetscCall(MatGetRowIJ(A, 0, PETSC_FALSE, PETSC_FALSE, &rows, &host_start_, &host_column_, &done));
  PetscCheck(done, PETSC_COMM_SELF, PETSC_ERR_SUP, "The matrix does not give access to its pattern");
  mat_ = A;
  on_device_ = exec.on_device();
  view_ = {Index(rows), Index(cols), rows ? host_start_[rows] : 0, host_start_, host_column_, nullptr};
  if (view_.entries == 0) PetscFunctionReturn(PETSC_SUCCESS);

  if (on_device_) PetscCall(GetDeviceArrays(exec));
  else PetscCall(MatSeqAIJGetArrayRead(A, &values_));
  view_.value = reinterpret_cast<const Scalar *>(values_);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode LocalCsr::GetDeviceArrays([[maybe_unused]] const Executor &exec) {
  PetscFunctionBegin;
#ifdef PETSC_HAVE_CUDA
  PetscCall(MatSeqAIJCUSPARSEGetArrayRead(mat_, &values_));
#if PETSC_VERSION_LT(3, 26, 0) && defined(PETSC_USE_64BIT_INDICES)
  SlantCall(wide_start_ = {exec, Count(view_.rows) + 1}; wide_column_ = {exec, view_.entries};
            exec.copy(wide_start_.data(), host_start_, wide_start_.bytes());
            exec.copy(wide_column_.data(), host_column_, wide_column_.bytes()));
  view_.row_start = wide_start_.data();
  view_.column = wide_column_.data();
#else
  // The arrays belong to the matrix; restoring them only clears the pointers.
  PetscCall(MatSeqAIJCUSPARSEGetIJ(mat_, PETSC_FALSE, &view_.row_start, &view_.column));
#endif
#endif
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
