#include "glue/local_csr.hpp"

#include "glue/log.hpp"
#include "sparse/column_order.hpp"

#include <petsc/private/matimpl.h>

#include <limits>
#include <optional>
#include <vector>

namespace slant {
namespace {

// Leaves room to round up to whole panels of blocks.
constexpr PetscInt kLargestLocalSize = std::numeric_limits<Index>::max() - (1 << 20);

constexpr char kCheckedKey[] = "SlantCheckedPattern";

struct CheckedPattern {
  Revision revision;
  ColumnOrder order;
};

// Null if the pattern has changed since, or was never checked.
PetscErrorCode GetCheckedPattern(Mat A, Revision *revision, CheckedPattern **checked) {
  PetscFunctionBegin;
  PetscCall(revision->Read(Executor::host(), A));
  PetscCall(Query(AsObject(A), kCheckedKey, checked));
  if (*checked && revision->since((*checked)->revision) == Change::Pattern) *checked = nullptr;
  PetscFunctionReturn(PETSC_SUCCESS);
}

#ifdef PETSC_HAVE_CUDA
// As MatSeqAIJCUSPARSEGetArrayRead(). PETSc uploads from pageable memory, which takes two to three times as long as
// pinning the arrays for the while.
PetscErrorCode GetValuesOnDevice(const Executor &exec, Mat A, const PetscInt columns[], Count entries,
                                 const PetscScalar **values) {
  constexpr Count kLeastEntries = 1 << 20;
  std::optional<PinnedRange> pinned_values, pinned_columns;

  PetscFunctionBegin;
  if (entries >= kLeastEntries && !(A->offloadmask & PETSC_OFFLOAD_GPU)) {
    Revision revision;
    CheckedPattern *known;
    PetscCall(GetCheckedPattern(A, &revision, &known));
    if (!known) pinned_columns.emplace(exec, columns, entries * sizeof(PetscInt));
    PetscCall(MatSeqAIJGetArrayRead(A, values));
    pinned_values.emplace(exec, *values, entries * sizeof(PetscScalar));
    PetscCall(MatSeqAIJRestoreArrayRead(A, values));
  }
  PetscCall(MatSeqAIJCUSPARSEGetArrayRead(A, values));
  PetscFunctionReturn(PETSC_SUCCESS);
}
#endif

// Repeated entries add up, as they do in stock's product.
PetscErrorCode CreateSortedCopy(Mat A, const PetscInt start[], const PetscInt column[], OwnedMat *copy) {
  std::vector<PetscInt> lengths;
  const PetscScalar *values;
  PetscInt rows, cols;
  Mat sorted;

  PetscFunctionBegin;
  PetscCall(PetscInfo(A, "The rows are not sorted by column, so Slant reads a sorted copy\n"));
  PetscCall(MatGetLocalSize(A, &rows, &cols));
  SlantCall(lengths.resize(rows));
  for (PetscInt i = 0; i < rows; ++i) lengths[i] = std::min(start[i + 1] - start[i], cols);
  PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, rows, cols, 0, lengths.data(), &sorted));
  copy->reset(sorted);
  PetscCall(MatSeqAIJGetArrayRead(A, &values));
  for (PetscInt i = 0; i < rows; ++i)
    for (PetscInt k = start[i]; k < start[i + 1]; ++k)
      PetscCall(MatSetValues(sorted, 1, &i, 1, column + k, values + k, ADD_VALUES));
  PetscCall(MatSeqAIJRestoreArrayRead(A, &values));
  PetscCall(MatAssemblyBegin(sorted, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(sorted, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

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

// The conversion of a parallel BAIJ matrix takes that apart, and frees arrays that a colouring may still point to.
PetscErrorCode ConvertToAij(Mat A, OwnedMat *aij) {
  PetscBool is_taken_apart;
  OwnedMat duplicate;
  Mat made;

  PetscFunctionBegin;
  PetscCall(PetscObjectBaseTypeCompare(AsObject(A), MATMPIBAIJ, &is_taken_apart));
  if (is_taken_apart) {
    PetscCall(MatDuplicate(A, MAT_COPY_VALUES, &A));
    duplicate.reset(A);
  }
  PetscCall(MatConvert(A, MATAIJ, MAT_INITIAL_MATRIX, &made));
  aij->reset(made);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode LocalCsr::Get(const Executor &exec, Mat A, Change change) {
  PetscInt rows, cols;
  PetscBool is_aij;
  bool is_sorted;
  OwnedMat sorted;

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
  PetscCall(Borrow(exec, A, converted_ ? Change::Pattern : change));
  PetscCall(CheckPattern(exec, &is_sorted));
  if (is_sorted) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(CreateSortedCopy(A, host_start_, host_column_, &sorted));
  PetscCall(Restore());
  converted_ = std::move(sorted);
  PetscCall(Borrow(exec, converted_.get(), Change::Pattern));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Only PETSc's debug builds check arrays from a user or a file. The finding stays with the matrix while its pattern
// does.
PetscErrorCode LocalCsr::CheckPattern(const Executor &exec, bool *is_sorted) {
  CheckedPattern *checked;
  Revision revision;

  PetscFunctionBegin;
  PetscCall(GetCheckedPattern(mat_, &revision, &checked));
  if (!checked) {
    std::unique_ptr<CheckedPattern> found;
    SlantCall(found = std::make_unique<CheckedPattern>(CheckedPattern{revision, column_order(exec, view_)}));
    checked = found.get();
    PetscCall(Compose(AsObject(mat_), kCheckedKey, std::move(found)));
  }
  PetscCheck(checked->order != ColumnOrder::OutOfRange, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "The matrix has an entry outside its %d local columns", int(view_.cols));
  *is_sorted = checked->order == ColumnOrder::Ascending;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode LocalCsr::Borrow(const Executor &exec, Mat A, Change change) {
  PetscInt rows, cols;
  PetscBool done;

  PetscFunctionBegin;
  PetscCall(MatGetLocalSize(A, nullptr, &cols));
  PetscCall(MatGetRowIJ(A, 0, PETSC_FALSE, PETSC_FALSE, &rows, &host_start_, &host_column_, &done));
  PetscCheck(done, PETSC_COMM_SELF, PETSC_ERR_SUP, "The matrix does not give access to its pattern");
  mat_ = A;
  view_ = {Index(rows), Index(cols), rows ? host_start_[rows] : 0, host_start_, nullptr, nullptr};
  PetscCall(IsOnDevice(A, &on_device_));
  on_device_ = on_device_ && exec.on_device() && view_.entries > 0; // without entries it has no arrays there
  values_ = nullptr;
  if (on_device_) {
    uploaded_ = {};
    PetscFunctionReturn(GetDeviceArrays(exec));
  }

  if (view_.entries > 0) PetscCall(MatSeqAIJGetArrayRead(A, &values_));
  view_.value = reinterpret_cast<const Scalar *>(values_);
  if (exec.on_device()) PetscCall(Upload(exec, change));
  else SlantCall(SetColumns(exec, host_column_));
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
  PetscCall(GetValuesOnDevice(exec, mat_, host_column_, view_.entries, &values_));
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

PetscErrorCode LocalCsr::Upload(const Executor &exec, Change change) {
  const auto fill = [&](auto &buffer, const void *from) {
    return Copy(exec, CopyWay::Up, buffer.data(), from, buffer.bytes());
  };

  PetscFunctionBegin;
  if (uploaded_.row_start.size() == 0) change = Change::Pattern;
  if (change == Change::Pattern) {
    SlantCall(SetColumns(Executor::host(), host_column_));
    uploaded_ = {};
    SlantCall(uploaded_ = {{exec, Count(view_.rows) + 1}, {exec, view_.entries}, {exec, view_.entries}});
    PetscCall(fill(uploaded_.row_start, view_.row_start));
    PetscCall(fill(uploaded_.column, view_.column));
  }
  if (change != Change::None) PetscCall(fill(uploaded_.value, view_.value));
  copies_ = {};
  view_.row_start = uploaded_.row_start.data(), view_.column = uploaded_.column.data();
  view_.value = uploaded_.value.data();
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
