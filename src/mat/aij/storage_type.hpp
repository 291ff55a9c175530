// What a matrix type supplies, and how it is created, converted to and configured.
#pragma once

#include "mat/aij/decoration.hpp"

#include <string_view>

namespace slant {

struct StorageType {
  const char *name;
  bool has_blocks;
  PetscErrorCode (*extend)(Mat); // composes further methods; may be null
};

PetscErrorCode RegisterDiaAdaptive();
PetscErrorCode RegisterBdia();

// By its root name or either full name; null for any other type.
const StorageType *FindStorageType(std::string_view name);

PetscErrorCode CreateMatrix(Mat A, const StorageType &type, bool parallel);
// The root name stands for <stock name><type name>, where the stock type is AIJCUSPARSE if there is a GPU.
PetscErrorCode RegisterStorageType(const StorageType &type, PetscErrorCode (*create_sequential)(Mat),
                                   PetscErrorCode (*create_parallel)(Mat));

template <const StorageType &Type>
PetscErrorCode RegisterStorageType() {
  return RegisterStorageType(
      Type, [](Mat A) { return CreateMatrix(A, Type, false); }, [](Mat A) { return CreateMatrix(A, Type, true); });
}

PetscErrorCode ReadOptions(Mat A, const Storage &storage, OptionItems PetscOptionsObject);

} // namespace slant
