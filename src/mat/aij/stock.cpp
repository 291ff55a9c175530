#include "mat/aij/stock.hpp"

#include <map>
#include <string>

namespace slant {

PetscErrorCode CreateEmptyStock(MatType type, OwnedMat *empty) {
  PetscOptions options;
  Mat A;

  PetscFunctionBegin;
  PetscCall(MatCreate(PETSC_COMM_SELF, &A));
  empty->reset(A);
  PetscCall(MatSetSizes(A, 0, 0, 0, 0));
  PetscCall(PetscOptionsCreate(&options));
  PetscCall(PetscOptionsSetValue(options, "-slant_guard", "false"));
  PetscCall(PetscObjectSetOptions(AsObject(A), options));
  PetscCall(MatSetType(A, type));
  PetscCall(PetscObjectSetOptions(AsObject(A), nullptr));
  PetscCall(PetscOptionsDestroy(&options));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GetStockOperations(MatType type, const _MatOps **operations) {
  static std::map<std::string, _MatOps, std::less<>> of_type;

  PetscFunctionBegin;
  auto found = of_type.find(type);
  if (found == of_type.end()) {
    OwnedMat empty;
    PetscCall(CreateEmptyStock(type, &empty));
    SlantCall(found = of_type.emplace(type, empty->ops[0]).first);
  }
  *operations = &found->second;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode NameProduct(MatType left, MatType right, ProductName *name) {
  return PetscSNPrintf(name->data(), name->size(), "MatProductSetFromOptions_%s_%s_C", left, right);
}

} // namespace slant
