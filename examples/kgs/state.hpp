// The unknowns at one time level.
#pragma once

#include "grid.hpp"
#include "settings.hpp"

// Scalars for one value of psi: a real PETSc interleaves its real and imaginary parts.
inline constexpr PetscInt kPsiComponents = sizeof(PetscScalar) == sizeof(PetscReal) ? 2 : 1;

struct State {
  Settings settings;
  OwnedDM da;
  DMDALocalInfo box;
  PetscInt step = 0;
  OwnedVec psi, phi;
  OwnedVec rise; // phi at the next level, minus phi

  PetscInt points() const { return box.xm * box.ym * box.zm; }
  PetscReal time() const { return PetscReal(step) * settings.dt; }
};
