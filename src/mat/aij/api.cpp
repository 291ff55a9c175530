// The matrix functions of slant.h.
#include "mat/aij/lifecycle.hpp"
#include "mat/aij/products.hpp"
#include "mat/aij/storage_type.hpp"

#include <slant.h>

using namespace slant;

const char *const SlantMatFormats[] = {
    "auto", "dia", "brcsd1", "brcsd2", "csr", "indexed", "sliced", "SlantMatFormat", "SLANT_MAT_FORMAT_", nullptr};

namespace {

// Calls change(storage) on a Slant matrix, and ignores any other.
template <class Change>
PetscErrorCode ChangeStorage(Mat A, const Change &change) {
  Decoration *decoration;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(A, MAT_CLASSID, 1);
  PetscCall(GetStorage(A, &decoration));
  if (!decoration) PetscFunctionReturn(PETSC_SUCCESS);
  Storage storage = decoration->storage;
  PetscCall(change(storage));
  PetscCall(Decorate(A, storage));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GetPacked(Mat A, const Operator **packed) {
  Decoration *decoration;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(A, MAT_CLASSID, 1);
  PetscCall(GetStorage(A, &decoration));
  PetscCheck(decoration, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "The matrix is neither " MATDIAADAPTIVE " nor " MATBDIA);
  PetscCheck(A->assembled && !A->structure_only, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "The matrix must be assembled, with values");
  PetscCall(GetPackedBlock(A, &decoration));
  *packed = decoration->cache.packed().get();
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode MatSlantGetStorageType(Mat A, MatType *type) {
  Decoration *decoration;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(A, MAT_CLASSID, 1);
  PetscCall(GetStorage(A, &decoration));
  *type = decoration ? decoration->storage.type->name : nullptr;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSlantSetFormat(Mat A, SlantMatFormat format) {
  return ChangeStorage(A, [&](Storage &storage) -> PetscErrorCode {
    PetscCheck(int(format) >= 0 && int(format) <= SLANT_MAT_FORMAT_SLICED, PetscObjectComm(AsObject(A)),
               PETSC_ERR_ARG_OUTOFRANGE, "%d is not a format of %s", int(format), storage.type->name);
    PetscCheck(format != SLANT_MAT_FORMAT_INDEXED || storage.type->has_blocks, PetscObjectComm(AsObject(A)),
               PETSC_ERR_ARG_OUTOFRANGE, "indexed is not a format of %s, only of bdia", storage.type->name);
    storage.settings.format = Format(format);
    return PETSC_SUCCESS;
  });
}

PetscErrorCode MatSlantSetCompression(Mat A, PetscBool compress) {
  return ChangeStorage(A, [&](Storage &storage) -> PetscErrorCode {
    storage.settings.compress = compress;
    return PETSC_SUCCESS;
  });
}

PetscErrorCode MatSlantSetChangesAnnounced(Mat A, PetscBool announced) {
  return ChangeStorage(A, [&](Storage &storage) -> PetscErrorCode {
    storage.changes_are_announced = announced;
    return PETSC_SUCCESS;
  });
}

PetscErrorCode MatBDIASetBlockSize(Mat A, PetscInt bs) {
  return ChangeStorage(A, [&](Storage &storage) -> PetscErrorCode {
    if (!storage.type->has_blocks) return PETSC_SUCCESS;
    PetscCheck(bs == PETSC_DECIDE || (bs >= 1 && bs <= OperatorSettings::kLargestBlock), PetscObjectComm(AsObject(A)),
               PETSC_ERR_ARG_OUTOFRANGE, "Block size %" PetscInt_FMT " must be from 1 to %d, or -1 to decide", bs,
               OperatorSettings::kLargestBlock);
    storage.settings.block = bs == PETSC_DECIDE ? OperatorSettings::kDetectBlock : int(bs);
    return PETSC_SUCCESS;
  });
}

PetscErrorCode MatSlantGetFormat(Mat A, SlantMatFormat *format) {
  const Operator *packed = nullptr;

  PetscFunctionBegin;
  PetscCall(GetPacked(A, &packed));
  *format = SlantMatFormat(packed->format());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSlantGetPackedBytes(Mat A, PetscInt64 *bytes) {
  const Operator *packed = nullptr;

  PetscFunctionBegin;
  PetscCall(GetPacked(A, &packed));
  *bytes = packed->format() == Format::Csr ? 0 : packed->bytes();
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatBDIAGetBlockSize(Mat A, PetscInt *bs) {
  const Operator *packed = nullptr;

  PetscFunctionBegin;
  PetscCall(GetPacked(A, &packed));
  SlantCall(*bs = packed->describe().block);
  PetscFunctionReturn(PETSC_SUCCESS);
}
