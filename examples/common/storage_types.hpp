// The matrix type that the options name, and the vector type that lives where it does.
#pragma once

#include "driver.hpp"

#include <string>

struct StorageTypes {
  std::string mat, vec;
};

// -mat_type and -dm_mat_type mean the same here.
PetscErrorCode GetStorageTypes(MatType default_type, StorageTypes *types);
