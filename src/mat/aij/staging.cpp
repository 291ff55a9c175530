#include "mat/aij/staging.hpp"

namespace slant {

PetscErrorCode Staging::CopyIn(Vec (&operands)[3]) {
  const bool updates = operands[2] == operands[1];

  PetscFunctionBegin;
  for (int k = 0; k < (updates ? 2 : 3); ++k) {
    bool on_device = true;
    PetscInt length;
    OwnedVec *copy;

    if (operands[k]) PetscCall(IsOnDevice(operands[k], &on_device));
    if (on_device) continue;
    PetscCall(VecGetLocalSize(operands[k], &length));
    SlantCall(copy = &copies_[{k, length}]);
    if (!*copy) {
      Vec created;
      PetscCall(VecCreate(PETSC_COMM_SELF, &created));
      copy->reset(created);
      PetscCall(VecSetSizes(created, length, length));
      PetscCall(VecSetType(created, VECSEQCUDA));
    }
    if (k < 2) PetscCall(CopyLocal(operands[k], copy->get()));
    operands[k] = copy->get();
  }
  if (updates) operands[2] = operands[1];
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
