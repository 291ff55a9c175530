// The unknowns at one time level.
#pragma once

#include "owned.hpp"
#include "partition.hpp"
#include "settings.hpp"
#include "storage_types.hpp"

// Scalars for one value of psi: a real PETSc interleaves its real and imaginary parts.
inline constexpr PetscInt kPsiComponents = sizeof(PetscScalar) == sizeof(PetscReal) ? 2 : 1;

struct State {
  Settings settings;
  StorageTypes types;
  Partition partition;
  PetscInt step = 0;
  OwnedVec psi, phi;
  OwnedVec rise; // phi at the next level, minus phi; until the scheme has started, phi_t

  PetscInt points() const { return partition.box().points(); }
  PetscReal time() const { return PetscReal(step) * settings.dt; }
};
