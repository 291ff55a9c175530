#include "star_matrix.hpp"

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
PetscErrorCode CopyToBlocks(OwnedMat &A) {
  OwnedMat blocks;
  PetscInt rows, size;

  PetscFunctionBeginUser;
  PetscCall(MatGetLocalSize(A, &rows, nullptr));
  PetscCall(MatGetBlockSize(A, &size));
  PetscCall(MatCreateBAIJ(PETSC_COMM_WORLD, size, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE, Star::kSize, nullptr,
                          Star::kSize - 1, nullptr, blocks.address()));
  PetscCall(MatCopy(A, blocks, SAME_NONZERO_PATTERN));
  A = std::move(blocks);
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode StarMatrix::Assemble(DM da, PetscInt components, const Fill &fill) {
  DMDALocalInfo box;
  PetscMPIInt ranks;
  MatType type;

  PetscFunctionBeginUser;
  PetscCall(DMDAGetLocalInfo(da, &box));
  const PetscInt rows = box.xm * box.ym * box.zm * components;
  const std::size_t most_entries = std::size_t(rows) * (2 * box.dim + components);
  csr_.start.reset(Allocate<PetscInt>(rows + 1));
  csr_.columns.reset(Allocate<PetscInt>(most_entries));
  csr_.values.reset(Allocate<PetscScalar>(most_entries));
  PetscInt *const start = csr_.start.get(), *const columns = csr_.columns.get();
  PetscScalar *const values = csr_.values.get();

  start[0] = 0;
  PetscCall(ForEachStarConcurrently(da, [=](const Star &star) {
    const auto points = std::count_if(star.index.begin(), star.index.end(), [](PetscInt index) { return index >= 0; });
    std::fill_n(start + 1 + star.local * components, components, PetscInt(points) - 1 + components);
  }));
  std::partial_sum(start, start + rows + 1, start);
  PetscCall(ForEachStarConcurrently(da, [=](const Star &star) {
    for (PetscInt component = 0; component < components; ++component) {
      const PetscInt first = start[star.local * components + component];
      Row row(columns + first, values + first);
      fill(star, component, row);
    }
  }));

  PetscCall(SetDefaultOptions({{"-mat_no_inode", "true"}})); // no two rows have the same columns, so do not look
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  if (ranks == 1) {
    PetscCall(MatCreateSeqAIJWithArrays(PETSC_COMM_WORLD, rows, rows, start, columns, values, matrix_.address()));
  } else {
    PetscCall(MatCreateMPIAIJWithArrays(PETSC_COMM_WORLD, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE, start, columns,
                                        values, matrix_.address()));
    csr_ = {}; // PETSc has split a copy into its two blocks
  }
  PetscCall(MatSetBlockSize(matrix_, components));
  PetscCall(DMGetMatType(da, &type));
  if (type == std::string(MATBAIJ)) PetscCall(CopyToBlocks(matrix_));
  else PetscCall(MatConvert(matrix_, type, MAT_INPLACE_MATRIX, matrix_.address()));
  PetscCall(MatSlantSetChangesAnnounced(matrix_, PETSC_TRUE));
  PetscFunctionReturn(kSuccess);
}
