#include "csr_matrix.hpp"

#include <slant.h>

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <new>
#include <numeric>

namespace {

// Touching fresh memory for the first time is most of the assembly's cost, and huge pages halve it.
template <class Value>
Value *Allocate(std::size_t count) {
  constexpr std::size_t kHugePage = 2 << 20;
  const std::size_t alignment = count * sizeof(Value) < kHugePage ? alignof(std::max_align_t) : kHugePage;
  const std::size_t bytes = (count * sizeof(Value) / alignment + 1) * alignment;
  void *array = std::aligned_alloc(alignment, bytes);
  if (!array) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (alignment == kHugePage) (void)madvise(array, bytes, MADV_HUGEPAGE); // only a hint
#endif
  return static_cast<Value *>(array);
}

// MatConvert() to BAIJ takes quadratic time in PETSc 3.18.
PetscErrorCode CopyToBlocks(OwnedMat &A, PetscInt longest_row) {
  OwnedMat blocks;
  PetscInt rows, size;

  PetscFunctionBeginUser;
  PetscCall(MatGetLocalSize(A, &rows, nullptr));
  PetscCall(MatGetBlockSize(A, &size));
  PetscCall(MatCreateBAIJ(PETSC_COMM_WORLD, size, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE,
                          std::min(longest_row, rows / size), nullptr, longest_row, nullptr, blocks.address()));
  PetscCall(MatCopy(A, blocks, SAME_NONZERO_PATTERN));
  A = std::move(blocks);
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscInt *CsrMatrix::AllocateRows(PetscInt rows) {
  rows_ = rows;
  csr_.start.reset(Allocate<PetscInt>(rows + 1));
  csr_.start[0] = 0;
  return csr_.start.get() + 1;
}

void CsrMatrix::AllocateEntries() {
  PetscInt *const start = csr_.start.get();
  std::partial_sum(start, start + rows_ + 1, start);
  csr_.columns.reset(Allocate<PetscInt>(start[rows_]));
  csr_.values.reset(Allocate<PetscScalar>(start[rows_]));
}

PetscErrorCode CsrMatrix::CreateMatrix(MatType type, PetscInt block_size) {
  PetscInt *const start = csr_.start.get(), *const columns = csr_.columns.get();
  PetscScalar *const values = csr_.values.get();
  const bool is_baij = type == std::string(MATBAIJ);
  PetscInt longest_row = 0;
  PetscMPIInt ranks;

  PetscFunctionBeginUser;
  for (PetscInt i = 0; is_baij && i < rows_; ++i) longest_row = std::max(longest_row, start[i + 1] - start[i]);
  PetscCall(SetDefaultOptions({{"-mat_no_inode", "true"}})); // no two rows have the same columns, so do not look
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  if (ranks == 1) {
    PetscCall(MatCreateSeqAIJWithArrays(PETSC_COMM_WORLD, rows_, rows_, start, columns, values, matrix_.address()));
  } else {
    PetscCall(MatCreateMPIAIJWithArrays(PETSC_COMM_WORLD, rows_, rows_, PETSC_DETERMINE, PETSC_DETERMINE, start,
                                        columns, values, matrix_.address()));
    csr_ = {}; // PETSc has split a copy into its two blocks
  }
  PetscCall(MatSetBlockSize(matrix_, block_size));
  if (is_baij) PetscCall(CopyToBlocks(matrix_, longest_row));
  else PetscCall(MatConvert(matrix_, type, MAT_INPLACE_MATRIX, matrix_.address()));
  PetscCall(MatSlantSetChangesAnnounced(matrix_, PETSC_TRUE));
  PetscFunctionReturn(kSuccess);
}
