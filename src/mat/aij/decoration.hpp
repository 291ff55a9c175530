// Slant's matrix types are stock AIJ matrices with a few operations wrapped. PETSc dispatches on exact type names,
// so this is what keeps every other operation and preconditioner working.
#pragma once

#include "glue/operands.hpp"
#include "mat/aij/cache.hpp"

#include <petsc/private/matimpl.h>

namespace slant {

struct StorageType;

// What the user asked for.
struct Storage {
  const StorageType *type = nullptr; // null for a stock matrix whose operations only mirror host vectors
  OperatorSettings settings;
  bool began_on_users_arrays = false, changes_are_announced = false; // see exposure.hpp

  bool operator==(const Storage &other) const {
    return type == other.type && settings == other.settings && began_on_users_arrays == other.began_on_users_arrays &&
           changes_are_announced == other.changes_are_announced;
  }
};

struct Decoration {
  Decoration() { ++count_; }
  Decoration(const Decoration &) = delete;
  Decoration &operator=(const Decoration &) = delete;
  ~Decoration() { --count_; }
  static bool any_exists() { return count_ > 0; }

  PackedCache &cache_for(Operation operation) {
    if (operation == Operation::Plain) return cache;
    return operation == Operation::Hermitian && !std::is_same_v<Scalar, Real> ? hermitian_cache : transposed_cache;
  }

  void ForgetValues() {
    for (PackedCache *each : {&cache, &transposed_cache, &hermitian_cache}) each->ForgetValues();
  }

  Storage storage;
  bool has_alias = false; // see SetAlias()
  _MatOps stock{};        // the operations that wrappers displaced
  decltype(&MatSetPreallocationCOO) stock_preallocate_coo = nullptr;

  // Of a sequential matrix. The copies of its transposes are made when first used.
  PackedCache cache, transposed_cache{Operation::Transposed}, hermitian_cache{Operation::Hermitian};
  Operands operands;                  // of a sequential matrix
  PetscObjectId watched_id = 0;       // of a sequential matrix, when its values were last put under watch
  bool is_diagonal_block = false;     // of a parallel matrix
  PetscObjectState blocks_state = -1; // of a parallel matrix, when its blocks were last prepared

private:
  static inline int count_ = 0;
};

// Null if the matrix has none. A decoration outlives a change of the matrix's type; see GetStorage().
PetscErrorCode FindDecoration(Mat A, Decoration **decoration);
// For wrappers, whose matrix must have one.
PetscErrorCode GetDecoration(Mat A, Decoration **decoration);
// Creates it if need be.
PetscErrorCode EnsureDecoration(Mat A, Decoration **decoration);
// Call after changing `storage`, `stock` or the type name.
PetscErrorCode BackUpDecoration(Mat A, const Decoration &decoration);
// Call before the type name is changed or freed.
void EraseBackup(Mat A);
PetscErrorCode SwapDecorations(Mat A, Mat B);

// Puts `wrapper` in place of the operation Op, unless it is there or the matrix lacks the operation.
template <auto Op>
void Wrap(Mat A, Decoration &decoration, std::remove_reference_t<decltype(_MatOps{}.*Op)> wrapper) {
  auto &operation = A->ops[0].*Op;
  if (!operation || operation == wrapper) return;
  decoration.stock.*Op = operation;
  operation = wrapper;
}

} // namespace slant
