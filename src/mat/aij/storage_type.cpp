#include "mat/aij/storage_type.hpp"

#include "glue/unused_types.hpp"
#include "mat/aij/exposure.hpp"
#include "mat/aij/lifecycle.hpp"
#include "mat/aij/products.hpp"
#include "mat/aij/retyping.hpp"
#include "mat/aij/stock.hpp"
#include "mat/aij/workarounds/guard.hpp"
#include "mat/aij/workarounds/transfers.hpp"

#include <slant.h>

#include <string>
#include <vector>

namespace slant {
namespace {

struct Registry {
  bool on_gpu = false;
  std::vector<const StorageType *> types;
} registry;

PetscErrorCode ExtendStockTypes() {
  PetscFunctionBegin;
  PetscCall(PetscRegisterFinalize([]() -> PetscErrorCode {
    registry.types.clear();
    return PETSC_SUCCESS;
  }));
  PetscCall(GpuIsEnabled(&registry.on_gpu));
  PetscCall(MatInitializePackage());
  if (registry.on_gpu) PetscCall(InstallGuard());
  PetscCall(SurviveRetyping()); // after the guard, which must not see a matrix that is brought back
  PetscCall(WrapGridTransfers());
  PetscFunctionReturn(PETSC_SUCCESS);
}

Storage DefaultStorage(const StorageType &type) {
  return {&type, {Format::Auto, type.has_blocks ? OperatorSettings::kDetectBlock : 1, true}};
}

const char *StockName(bool parallel) {
  if (registry.on_gpu) return parallel ? MATMPIAIJCUSPARSE : MATSEQAIJCUSPARSE;
  return parallel ? MATMPIAIJ : MATSEQAIJ;
}

// The move to the GPU replaces all products, so those that a user has set are put back.
template <auto... Ops>
PetscErrorCode ConvertKeeping(Mat A, bool parallel) {
  const _MatOps before = A->ops[0], *stock;
  const MatType host_name = parallel ? MATMPIAIJ : MATSEQAIJ;
  PetscBool is_on_host;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare(AsObject(A), host_name, &is_on_host));
  PetscCall(MatConvert(A, StockName(parallel), MAT_INPLACE_MATRIX, &A));
  if (!is_on_host || !registry.on_gpu) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GetStockOperations(host_name, &stock));
  ((A->ops[0].*Ops = before.*Ops == stock->*Ops ? A->ops[0].*Ops : before.*Ops), ...);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Converts without letting -matconvert_type redirect the steps.
PetscErrorCode ConvertToStock(Mat A, MatReuse reuse, Mat *result) {
  PetscOptions none;
  PetscBool is_aij, parallel;

  PetscFunctionBegin;
  PetscCall(PetscOptionsCreate(&none));
  const PetscOptions own = std::exchange(AsObject(A)->options, none);
  PetscCall(
      PetscObjectTypeCompareAny(AsObject(A), &is_aij, MATSEQAIJ, MATMPIAIJ, StockName(false), StockName(true), ""));
  if (!is_aij) PetscCall(MatConvert(A, MATAIJ, reuse, result));
  else if (reuse == MAT_INITIAL_MATRIX) PetscCall(MatDuplicate(A, MAT_COPY_VALUES, result));
  AsObject(*result)->options = none;
  PetscCall(PetscObjectBaseTypeCompare(AsObject(*result), MATMPIAIJ, &parallel));
  PetscCall((ConvertKeeping<&_MatOps::mult, &_MatOps::multadd, &_MatOps::multtranspose, &_MatOps::multtransposeadd,
                            &_MatOps::multhermitiantranspose, &_MatOps::multhermitiantransposeadd>(*result, parallel)));
  AsObject(A)->options = AsObject(*result)->options = own;
  PetscCall(PetscOptionsDestroy(&none));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Gives a matrix of the stock type, or of another of Slant's, this type with its default settings.
PetscErrorCode SetStorageType(Mat A, const StorageType &type) {
  Storage storage = DefaultStorage(type);
  Decoration *earlier;
  Mat block;

  PetscFunctionBegin;
  PetscCall(GetStorage(A, &earlier));
  if (earlier) {
    storage.began_on_users_arrays = earlier->storage.began_on_users_arrays;
    storage.changes_are_announced = earlier->storage.changes_are_announced;
    PetscFunctionReturn(ChangeStorageType(A, storage));
  }
  PetscCall(MatGetDiagonalBlock(A, &block));
  PetscCall(HasUsersArrays(block, &storage.began_on_users_arrays));
  PetscCall(Decorate(A, storage));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ConvertFrom(Mat A, MatType name, MatReuse reuse, Mat *result) {
  const StorageType *const type = FindStorageType(name);
  Decoration *decoration;

  PetscFunctionBegin;
  PetscCheck(type, PETSC_COMM_SELF, PETSC_ERR_ARG_UNKNOWN_TYPE, "%s is not a Slant matrix type", name);
  if (reuse == MAT_REUSE_MATRIX) {
    Mat converted;
    PetscCall(ConvertToStock(A, MAT_INITIAL_MATRIX, &converted));
    PetscCall(MatCopy(converted, *result, SAME_NONZERO_PATTERN));
    PetscCall(MatDestroy(&converted));
  } else {
    PetscCall(ConvertToStock(A, reuse, result));
  }
  NoteUse(type->name);
  PetscCall(GetStorage(*result, &decoration));
  if (decoration && decoration->storage.type == type) PetscFunctionReturn(PETSC_SUCCESS);

  PetscCall(SetStorageType(*result, *type));
  PetscCall(GetDecoration(*result, &decoration));
  // A program that converts rarely calls MatSetFromOptions() afterwards.
  PetscObjectOptionsBegin(AsObject(A));
  PetscCall(ReadOptions(*result, decoration->storage, PetscOptionsObject));
  PetscOptionsEnd();
  PetscCall(PrepareBlocks(*result, *decoration));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

const StorageType *FindStorageType(std::string_view name) {
  for (const StorageType *type : registry.types) {
    const std::string_view root = type->name;
    if (name.size() >= root.size() && name.substr(name.size() - root.size()) == root) return type;
  }
  return nullptr;
}

PetscErrorCode CreateMatrix(Mat A, const StorageType &type, bool parallel) {
  Decoration *earlier;
  PetscErrorCode (*create_stock)(Mat);
  PetscBool was_matrix_free;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare(AsObject(A), MATMFFD, &was_matrix_free));
  PetscCheck(
      !was_matrix_free, PetscObjectComm(AsObject(A)), PETSC_ERR_ARG_INCOMP,
      "-mat_type %s would replace a matrix-free operator with an empty matrix. With -snes_mf_operator or -snes_mf, "
      "leave -mat_type out, and use -dm_mat_type or MatConvert().",
      type.name);
  PetscCheck(A->insertmode == NOT_SET_VALUES, PETSC_COMM_SELF, PETSC_ERR_ORDER,
             "Setting the type %s has erased entries that were not yet assembled. Call MatSetType() and "
             "MatSetFromOptions() before MatSetValues(), or after assembly.",
             type.name);
  // Each MatSetType() advances the nonzero state.
  const bool was_preallocated = A->nonzerostate > 1 && A->rmap->setupcalled && A->cmap->setupcalled;
  PetscCall(PetscFunctionListFind(MatList, StockName(parallel), &create_stock));
  PetscCall(create_stock(A));
  PetscCall(GetStorage(A, &earlier)); // see retyping.hpp
  if (earlier) PetscFunctionReturn(earlier->storage.type == &type ? PETSC_SUCCESS : SetStorageType(A, type));
  PetscCall(Decorate(A, DefaultStorage(type)));
  PetscCall(SetAlias(A));
  A->ops->convertfrom = ConvertFrom;
  // The program will not preallocate again, and only later versions set a matrix up when it is first used.
  if (PETSC_VERSION_LT(3, 20, 0) && was_preallocated) PetscCall(MatSetUp(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RegisterStorageType(const StorageType &type, PetscErrorCode (*create_sequential)(Mat),
                                   PetscErrorCode (*create_parallel)(Mat)) {
  std::string sequential, parallel;

  PetscFunctionBegin;
  if (registry.types.empty()) PetscCall(ExtendStockTypes());
  PetscCall(WatchType(TypeClass::Matrix, type.name));
  SlantCall(registry.types.push_back(&type); sequential = std::string(StockName(false)) + type.name;
            parallel = std::string(StockName(true)) + type.name);
  PetscCall(MatRegister(sequential.c_str(), create_sequential));
  PetscCall(MatRegister(parallel.c_str(), create_parallel));
  PetscCall(MatRegisterRootName(type.name, sequential.c_str(), parallel.c_str()));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReadOptions(Mat A, const Storage &storage, OptionItems PetscOptionsObject) {
  const StorageType &type = *storage.type;
  PetscInt format = PetscInt(storage.settings.format);
  PetscInt block = storage.settings.block == OperatorSettings::kDetectBlock ? PETSC_DECIDE : storage.settings.block;
  PetscBool compress = storage.settings.compress ? PETSC_TRUE : PETSC_FALSE;
  PetscBool announced = storage.changes_are_announced ? PETSC_TRUE : PETSC_FALSE;
  std::string format_option, compress_option, announced_option;

  PetscFunctionBegin;
  SlantCall(format_option = std::string("-mat_") + type.name + "_format";
            compress_option = std::string("-mat_") + type.name + "_compress";
            announced_option = std::string("-mat_") + type.name + "_changes_announced");
  PetscOptionsHeadBegin(PetscOptionsObject, "Slant matrix options");
  PetscCall(PetscOptionsEList(format_option.c_str(), "Layout of the packed copy", "MatSlantSetFormat", SlantMatFormats,
                              SLANT_MAT_FORMAT_SLICED + 1, SlantMatFormats[format], &format, nullptr));
  PetscCall(PetscOptionsBool(compress_option.c_str(), "Compress constant, repeated and zero values without loss",
                             "MatSlantSetCompression", compress, &compress, nullptr));
  PetscCall(PetscOptionsBool(announced_option.c_str(), "The program assembles after each change to its own arrays",
                             "MatSlantSetChangesAnnounced", announced, &announced, nullptr));
  if (type.has_blocks)
    PetscCall(PetscOptionsInt("-mat_bdia_block_size", "Block size; -1 takes the matrix's own, or detects one",
                              "MatBDIASetBlockSize", block, &block, nullptr));
  PetscOptionsHeadEnd();
  PetscCall(MatSlantSetFormat(A, SlantMatFormat(format)));
  PetscCall(MatSlantSetCompression(A, compress));
  PetscCall(MatSlantSetChangesAnnounced(A, announced));
  PetscCall(MatBDIASetBlockSize(A, block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
