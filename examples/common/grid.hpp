// What the programs on structured grids share.
#pragma once

#include "driver.hpp"
#include "owned.hpp"

#include <array>
#include <string>

using Triple = std::array<PetscInt, 3>;

// The matrix type that the options name, and the vector type that lives where it does.
struct StorageTypes {
  std::string mat, vec;
};
// -mat_type and -dm_mat_type mean the same here.
PetscErrorCode GetStorageTypes(MatType default_type, StorageTypes *types);
