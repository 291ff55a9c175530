#include "storage_types.hpp"

#include "owned.hpp"

#include <array>

PetscErrorCode GetStorageTypes(MatType default_type, StorageTypes *types) {
  std::array<char, 256> name{};
  PetscBool given = PETSC_FALSE;
  OwnedMat probe;
  VecType vec_type;

  PetscFunctionBeginUser;
  PetscOptionsBegin(PETSC_COMM_WORLD, nullptr, "Storage", nullptr);
  PetscCall(PetscOptionsString("-mat_type", "Matrix type; vectors live where it does", "MatSetType", default_type,
                               name.data(), name.size(), &given));
  PetscOptionsEnd();
  if (!given) PetscCall(PetscOptionsGetString(nullptr, nullptr, "-dm_mat_type", name.data(), name.size(), &given));
  types->mat = given ? name.data() : default_type;
  PetscCall(MatCreate(PETSC_COMM_WORLD, probe.address()));
  PetscCall(MatSetSizes(probe, 1, 1, PETSC_DETERMINE, PETSC_DETERMINE));
  PetscCall(MatSetType(probe, types->mat.c_str()));
  PetscCall(MatSetUp(probe));
  PetscCall(MatGetVecType(probe, &vec_type));
  types->vec = vec_type;
  PetscFunctionReturn(kSuccess);
}
