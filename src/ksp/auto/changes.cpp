#include "ksp/auto/changes.hpp"

#include "core/vectors.hpp"
#include "glue/location.hpp"
#include "mat/aij/exposure.hpp"
#include "mat/aij/products.hpp"

#include <string_view>

namespace slant::automatic {
namespace {

PetscErrorCode IsOfType(Mat A, MatType type, bool *is) {
  PetscBool matches;

  PetscFunctionBegin;
  PetscCall(PetscObjectBaseTypeCompare(AsObject(A), type, &matches));
  *is = matches;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Appends A or, if it is a nest, the matrices in it. PETSc can convert a nest that has transposes of others.
PetscErrorCode ListBlocks(Mat A, std::vector<Mat> *blocks) {
  bool is_nest, is_transpose;
  PetscInt rows = 0, cols = 0;
  Mat **nested;

  PetscFunctionBegin;
  PetscCall(IsOfType(A, MATNEST, &is_nest));
  if (is_nest) PetscCall(MatNestGetSubMats(A, &rows, &cols, &nested));
  else SlantCall(blocks->push_back(A));
  for (PetscInt k = 0; k < rows * cols; ++k) {
    Mat block = nested[k / cols][k % cols];
    if (!block) continue;
    PetscCall(IsOfType(block, MATTRANSPOSEVIRTUAL, &is_transpose));
    if (is_transpose) PetscCall(MatTransposeGetMat(block, &block));
    PetscCall(ListBlocks(block, blocks));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Also the two halves of each parallel AIJ matrix, which have states of their own.
PetscErrorCode ListParts(Mat A, std::vector<Mat> *parts) {
  PetscFunctionBegin;
  PetscCall(ListBlocks(A, parts));
  for (std::size_t k = 0, blocks = parts->size(); k < blocks; ++k) {
    bool is_parallel;
    Mat corner, outside;
    PetscCall(IsOfType((*parts)[k], MATMPIAIJ, &is_parallel));
    if (!is_parallel) continue;
    PetscCall(MatMPIAIJGetSeqAIJ((*parts)[k], &corner, &outside, nullptr));
    SlantCall(parts->insert(parts->end(), {corner, outside}));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

std::size_t hash_of(const PetscScalar *values, Count count) {
  return std::hash<std::string_view>()({reinterpret_cast<const char *>(values), count * sizeof(PetscScalar)});
}

// Zero for any matrix but a sequential AIJ one on the host. A program's own arrays are always summed in full.
PetscErrorCode SumValues(Mat A, bool thorough, std::size_t *checksum) {
  constexpr Count kRuns = 256, kRunValues = 64;
  bool is_aij, on_device = false, is_users;
  const PetscScalar *values;
  MatInfo info;

  PetscFunctionBegin;
  *checksum = 0;
  PetscCall(IsOfType(A, MATSEQAIJ, &is_aij));
  if (is_aij) PetscCall(IsOnDevice(A, &on_device));
  if (!is_aij || on_device) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(HasUsersArrays(A, &is_users));
  PetscCall(MatGetInfo(A, MAT_LOCAL, &info));
  const auto entries = Count(info.nz_used);
  const bool takes_all = thorough || is_users || entries <= kRuns * kRunValues;
  const Count runs = takes_all ? 1 : kRuns, length = takes_all ? entries : kRunValues;
  PetscCall(MatSeqAIJGetArrayRead(A, &values));
  for (Count run = 0; run < runs; ++run) *checksum = 3 * *checksum + hash_of(values + run * entries / runs, length);
  PetscCall(MatSeqAIJRestoreArrayRead(A, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The values of other types are summed through a product, where that is cheap or they are the program's own.
PetscErrorCode SumProduct(Mat A, Ranks &ranks, bool thorough, std::size_t *checksum) {
  PetscBool is_aij, is_dense;
  bool is_users, is_needed;
  PetscScalar *values;
  PetscInt rows, cols;
  Vec x, y;

  PetscFunctionBegin;
  PetscCall(PetscObjectBaseTypeCompareAny(AsObject(A), &is_aij, MATSEQAIJ, MATMPIAIJ, ""));
  if (is_aij) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscObjectBaseTypeCompareAny(AsObject(A), &is_dense, MATSEQDENSE, MATMPIDENSE, ""));
  PetscCall(HasUsersArrays(A, &is_users));
  SlantCall(is_needed = ranks.any(thorough || is_dense || is_users));
  if (!is_needed) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatCreateVecs(A, &x, &y));
  const OwnedVec owned[] = {OwnedVec(x), OwnedVec(y)};
  PetscCall(MatGetLocalSize(A, &rows, &cols));
  PetscCall(VecGetArrayWrite(x, &values));
  SlantCall(fill_with_noise(Executor::host(), cols, ranks.seed(), reinterpret_cast<Scalar *>(values)));
  PetscCall(VecRestoreArrayWrite(x, &values));
  PetscCall(MatMult(A, x, y));
  PetscCall(VecGetArray(y, &values));
  *checksum = hash_of(values, rows);
  PetscCall(VecRestoreArray(y, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode GivesEntries(Mat A, bool *gives) {
  std::vector<Mat> blocks;

  PetscFunctionBegin;
  PetscCall(ListBlocks(A, &blocks));
  *gives = true;
  for (const Mat block : blocks) {
    PetscBool has_rows, has_info;
    PetscCall(MatHasOperation(block, MATOP_GET_ROW, &has_rows));
    PetscCall(MatHasOperation(block, MATOP_GETINFO, &has_info));
    bool is_shell;
    PetscCall(IsOfType(block, MATSHELL, &is_shell));
    *gives = *gives && has_rows && has_info && !is_shell;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode IsItsEntries(Mat A, bool *is) {
  PetscBool is_sequential, is_parallel;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny(AsObject(A), &is_sequential, MATSEQAIJ, MATSEQAIJCUSPARSE, ""));
  PetscCall(PetscObjectTypeCompareAny(AsObject(A), &is_parallel, MATMPIAIJ, MATMPIAIJCUSPARSE, ""));
  PetscCall((is_sequential ? MultipliesByItsEntries : is_parallel ? MultipliesByItsBlocks : GivesEntries)(A, is));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CountEntries(Mat A, double *entries) {
  std::vector<Mat> blocks;

  PetscFunctionBegin;
  PetscCall(ListBlocks(A, &blocks));
  *entries = 0;
  for (const Mat block : blocks) {
    MatInfo info;
    PetscCall(MatGetInfo(block, MAT_LOCAL, &info));
    *entries += info.nz_used;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChangeWatch::Check(Mat A, Ranks &ranks, bool thorough, Change *change) {
  std::vector<Mat> parts;

  PetscFunctionBegin;
  PetscCall(ListParts(A, &parts));
  bool has_new_pattern = parts.size() != parts_.size(), has_new_values = false;
  SlantCall(parts_.resize(parts.size()));
  for (std::size_t k = 0; k < parts.size(); ++k) {
    Part now{};
    PetscBool is_assembled;
    PetscCall(MatAssembled(parts[k], &is_assembled));
    PetscCheck(is_assembled, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE, "The matrix is not assembled");
    PetscCall(now.revision.Read(Executor::host(), parts[k]));
    PetscCall(PetscObjectGetId(AsObject(parts[k]), &now.id));
    PetscCall(PetscObjectStateGet(AsObject(parts[k]), &now.state));
    PetscCall(SumValues(parts[k], thorough, &now.checksum));
    PetscCall(SumProduct(parts[k], ranks, thorough, &now.checksum));
    const Part before = std::exchange(parts_[k], now);
    if (now.id == before.id && now.state == before.state && now.checksum == before.checksum) continue;
    has_new_values = true;
    has_new_pattern = has_new_pattern || now.revision.since(before.revision) == Change::Pattern;
  }
  SlantCall(const auto [patterns, values] = ranks.totals(has_new_pattern, has_new_values);
            *change = patterns > 0 ? Change::Pattern
                      : values > 0 ? Change::Values
                                   : Change::None);
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant::automatic
