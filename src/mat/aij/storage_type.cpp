#include "mat/aij/storage_type.hpp"

#include "mat/aij/lifecycle.hpp"
#include "mat/aij/products.hpp"
#include "mat/aij/workarounds/guard.hpp"

#include <slant.h>

#include <map>
#include <sstream>
#include <string>

namespace slant {
namespace {

struct Registry {
  bool on_gpu = false;
  std::map<const StorageType *, bool> was_used;
} registry;

Storage DefaultStorage(const StorageType &type) {
  return {&type, {Format::Auto, type.has_blocks ? OperatorSettings::kDetectBlock : 1, true}};
}

const char *StockName(bool parallel) {
  if (registry.on_gpu) return parallel ? MATMPIAIJCUSPARSE : MATSEQAIJCUSPARSE;
  return parallel ? MATMPIAIJ : MATSEQAIJ;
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
  PetscCall(MatConvert(*result, StockName(parallel), MAT_INPLACE_MATRIX, result));
  AsObject(A)->options = AsObject(*result)->options = own;
  PetscCall(PetscOptionsDestroy(&none));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ConvertFrom(Mat A, MatType name, MatReuse reuse, Mat *result) {
  const StorageType *type = nullptr;
  Decoration *decoration;

  PetscFunctionBegin;
  for (const auto &registered : registry.was_used) {
    PetscBool matches;
    PetscCall(PetscStrendswith(name, registered.first->name, &matches));
    if (matches) type = registered.first;
  }
  PetscCheck(type, PETSC_COMM_SELF, PETSC_ERR_ARG_UNKNOWN_TYPE, "%s is not a Slant matrix type", name);
  if (reuse == MAT_REUSE_MATRIX) {
    Mat converted;
    PetscCall(ConvertToStock(A, MAT_INITIAL_MATRIX, &converted));
    PetscCall(MatCopy(converted, *result, SAME_NONZERO_PATTERN));
    PetscCall(MatDestroy(&converted));
  } else {
    PetscCall(ConvertToStock(A, reuse, result));
  }
  NoteUse(*type);
  PetscCall(GetStorage(*result, &decoration));
  if (decoration && decoration->storage.type == type) PetscFunctionReturn(PETSC_SUCCESS);

  // A program that converts rarely calls MatSetFromOptions() afterwards.
  const Storage storage = DefaultStorage(*type);
  PetscCall(Decorate(*result, storage));
  PetscObjectOptionsBegin(AsObject(A));
  PetscCall(ReadOptions(*result, storage, PetscOptionsObject));
  PetscOptionsEnd();
  PetscCall(GetDecoration(*result, &decoration));
  PetscCall(PrepareBlocks(*result, *decoration));
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool IsRequested(const StorageType &type, const char *all_options) {
  std::istringstream words(all_options);
  const std::string suffix = "mat_type";
  for (std::string option, value; words >> value; option = value)
    if (value == type.name && option.size() > suffix.size() && option.substr(option.size() - suffix.size()) == suffix)
      return true;
  return false;
}

PetscErrorCode ReportUnusedTypes() {
  char *options;

  PetscFunctionBegin;
  PetscCall(PetscOptionsGetAll(nullptr, &options));
  for (const auto &[type, was_used] : std::exchange(registry.was_used, {})) {
    bool requested;
    SlantCall(requested = IsRequested(*type, options));
    if (requested && !was_used)
      PetscCall(PetscFPrintf(
          PETSC_COMM_WORLD, PETSC_STDERR,
          "Slant: the options ask for %s, but the program never used that matrix type. If it sets its own, "
          "add this after assembly:\n  PetscCall(MatConvert(A, \"%s\", MAT_INPLACE_MATRIX, &A));\n",
          type->name, type->name));
  }
  PetscCall(PetscFree(options));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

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
  PetscCall(FindDecoration(A, &earlier));
  if (registry.on_gpu) PetscCall(GuardStockTypes());
  PetscCall(PetscFunctionListFind(MatList, StockName(parallel), &create_stock));
  // MatSetType() has destroyed the entries by now, where for AIJ it would have done nothing.
  PetscCheck(!(earlier && earlier->storage.type == &type && !earlier->has_alias), PetscObjectComm(AsObject(A)),
             PETSC_ERR_ORDER,
             "The type %s was set again on a matrix that is being refilled. Call MatSetType() and MatSetFromOptions() "
             "before preallocation or after assembly.",
             type.name);
  PetscCall(create_stock(A));
  PetscCall(Decorate(A, DefaultStorage(type)));
  PetscCall(SetAlias(A));
  A->ops->convertfrom = ConvertFrom;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RegisterStorageType(const StorageType &type, PetscErrorCode (*create_sequential)(Mat),
                                   PetscErrorCode (*create_parallel)(Mat)) {
  std::string sequential, parallel;

  PetscFunctionBegin;
  if (registry.was_used.empty()) {
    PetscCall(GpuIsEnabled(&registry.on_gpu));
    PetscCall(PetscRegisterFinalize(ReportUnusedTypes));
  }
  SlantCall(registry.was_used[&type] = false; sequential = std::string(StockName(false)) + type.name;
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
  std::string format_option, compress_option;

  PetscFunctionBegin;
  SlantCall(format_option = std::string("-mat_") + type.name + "_format";
            compress_option = std::string("-mat_") + type.name + "_compress");
  const PetscInt formats = 1 + (type.has_blocks ? SLANT_MAT_FORMAT_INDEXED : SLANT_MAT_FORMAT_CSR);
  PetscOptionsHeadBegin(PetscOptionsObject, "Slant matrix options");
  PetscCall(PetscOptionsEList(format_option.c_str(), "Layout of the packed copy", "MatSlantSetFormat", SlantMatFormats,
                              formats, SlantMatFormats[format], &format, nullptr));
  PetscCall(PetscOptionsBool(compress_option.c_str(), "Compress constant, repeated and zero values without loss",
                             "MatSlantSetCompression", compress, &compress, nullptr));
  if (type.has_blocks)
    PetscCall(PetscOptionsInt("-mat_bdia_block_size", "Block size; -1 takes the matrix's own, or detects one",
                              "MatBDIASetBlockSize", block, &block, nullptr));
  PetscOptionsHeadEnd();
  PetscCall(MatSlantSetFormat(A, SlantMatFormat(format)));
  PetscCall(MatSlantSetCompression(A, compress));
  PetscCall(MatBDIASetBlockSize(A, block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void NoteUse(const StorageType &type) { registry.was_used.find(&type)->second = true; }

} // namespace slant
