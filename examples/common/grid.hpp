// A DMDA with one value per point, and its star stencil.
#pragma once

#include "driver.hpp"
#include "owned.hpp"

#include <petscdmda.h>

#include <array>
#include <functional>
#include <string>

using OwnedDM = Owned<DM, DMDestroy>;
using Triple = std::array<PetscInt, 3>;

// The matrix type that the options name, and the vector type that lives where it does.
struct StorageTypes {
  std::string mat, vec;
};
// -mat_type and -dm_mat_type mean the same here.
PetscErrorCode GetStorageTypes(MatType default_type, StorageTypes *types);

// Sizes past `dim` are 1.
PetscErrorCode CreateGrid(PetscInt dim, const Triple &size, DMBoundaryType boundary, const StorageTypes &types, DM *da);

// A point of this rank's, and its neighbours.
struct Star {
  static constexpr int kSize = 7, kCentre = 3;
  // The slots run -z, -y, -x, centre, +x, +y, +z, which is the order of a row's columns.
  static constexpr int Slot(int axis, int side) { return kCentre + (side ? 1 + axis : -1 - axis); }

  Triple at;
  PetscInt local;                    // its entry in this rank's part of a global vector
  std::array<PetscInt, kSize> index; // global, or -1 where the grid ends
};
using StarVisitor = std::function<void(const Star &)>;

// Visits the points in the order of a global vector's entries.
PetscErrorCode ForEachStar(DM da, const StarVisitor &visit);
// Shares a large grid among threads, each with its own copy of `visit`, which must not call PETSc.
PetscErrorCode ForEachStarConcurrently(DM da, const StarVisitor &visit);
