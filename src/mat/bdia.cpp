// MATBDIA: the packed format with b x b blocks, and the preallocation calls of BAIJ. See docs/bdia.md.
#include "mat/aij/storage_type.hpp"

#include <slant.h>

#include <vector>

namespace slant {
namespace {

constexpr PetscInt kDefaultBlocksPerRow = 5; // as in BAIJ

// Entries in each row, from BAIJ's blocks in each block row.
std::vector<PetscInt> EntriesPerRow(PetscInt rows, PetscInt cols, PetscInt bs, PetscInt blocks,
                                    const PetscInt blocks_of[]) {
  if (blocks < 0) blocks = kDefaultBlocksPerRow;
  std::vector<PetscInt> entries(rows);
  for (PetscInt i = 0; i < rows; ++i) entries[i] = std::min(blocks_of ? blocks_of[i / bs] : blocks, cols / bs) * bs;
  return entries;
}

PetscErrorCode SetUpBlocks(Mat A, PetscInt bs) {
  PetscFunctionBegin;
  if (PetscAbsInt(bs) != A->rmap->bs) PetscCall(MatSetBlockSize(A, PetscAbsInt(bs)));
  PetscCall(PetscLayoutSetUp(A->rmap));
  PetscCall(PetscLayoutSetUp(A->cmap));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PreallocateParallel(Mat A, PetscInt bs, PetscInt d_nz, const PetscInt d_nnz[], PetscInt o_nz,
                                   const PetscInt o_nnz[]) {
  std::vector<PetscInt> inside, outside;

  PetscFunctionBegin;
  PetscCall(SetUpBlocks(A, bs));
  const PetscInt rows = A->rmap->n, local_cols = A->cmap->n;
  SlantCall(inside = EntriesPerRow(rows, local_cols, A->rmap->bs, d_nz, d_nnz);
            outside = EntriesPerRow(rows, A->cmap->N - local_cols, A->rmap->bs, o_nz, o_nnz));
  PetscCall(MatSeqAIJSetPreallocation(A, 0, inside.data()));
  PetscCall(MatMPIAIJSetPreallocation(A, 0, inside.data(), 0, outside.data()));
  // BAIJ has room for any entry of a block that exists, while assembly frees AIJ's unused room.
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PreallocateSequential(Mat A, PetscInt bs, PetscInt nz, const PetscInt nnz[]) {
  return PreallocateParallel(A, bs, nz, nnz, 0, nullptr);
}

// Takes block CSR arrays and assembles. Null values stand for zeros.
PetscErrorCode PreallocateFromCsr(Mat A, PetscInt bs, const PetscInt start[], const PetscInt column[],
                                  const PetscScalar values[]) {
  std::vector<PetscInt> inside, outside;
  std::vector<PetscScalar> zeros;

  PetscFunctionBegin;
  PetscCall(SetUpBlocks(A, bs));
  bs = A->rmap->bs;
  const PetscInt block_rows = A->rmap->n / bs;
  SlantCall(inside.resize(block_rows); outside.resize(block_rows); zeros.resize(std::size_t(bs) * bs));
  for (PetscInt i = 0; i < block_rows; ++i)
    for (PetscInt k = start[i]; k < start[i + 1]; ++k)
      ++(column[k] * bs >= A->cmap->rstart && column[k] * bs < A->cmap->rend ? inside : outside)[i];
  PetscCall(PreallocateParallel(A, bs, 0, inside.data(), 0, outside.data()));
  for (PetscInt i = 0, row = A->rmap->rstart / bs; i < block_rows; ++i, ++row)
    for (PetscInt k = start[i]; k < start[i + 1]; ++k)
      PetscCall(MatSetValuesBlocked(A, 1, &row, 1, &column[k], values ? values + k * zeros.size() : zeros.data(),
                                    INSERT_VALUES));
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ComposeBaijPreallocation(Mat A) {
  PetscBool parallel;

  PetscFunctionBegin;
  PetscCall(PetscObjectBaseTypeCompare(AsObject(A), MATMPIAIJ, &parallel));
  if (parallel) {
    PetscCall(PetscObjectComposeFunction(AsObject(A), "MatMPIBAIJSetPreallocation_C", PreallocateParallel));
    PetscCall(PetscObjectComposeFunction(AsObject(A), "MatMPIBAIJSetPreallocationCSR_C", PreallocateFromCsr));
  } else {
    PetscCall(PetscObjectComposeFunction(AsObject(A), "MatSeqBAIJSetPreallocation_C", PreallocateSequential));
    PetscCall(PetscObjectComposeFunction(AsObject(A), "MatSeqBAIJSetPreallocationCSR_C", PreallocateFromCsr));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

constexpr StorageType kBdia{MATBDIA, true, ComposeBaijPreallocation};

} // namespace

PetscErrorCode RegisterBdia() { return RegisterStorageType<kBdia>(); }

} // namespace slant
