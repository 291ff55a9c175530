// How loops see one grid point, in a real and in a complex PETSc.
#pragma once

#include "loop.hpp"
#include "state.hpp"

struct Psi {
  PetscReal re, im;

  HOST_DEVICE PetscReal density() const { return re * re + im * im; }
};

HOST_DEVICE inline Psi LoadPsi(const PetscScalar *psi, PetscInt p) {
  const PetscReal *parts = reinterpret_cast<const PetscReal *>(psi + kPsiComponents * p);
  return {parts[0], parts[1]};
}

HOST_DEVICE inline void StorePsi(PetscScalar *psi, PetscInt p, Psi value) {
  PetscReal *parts = reinterpret_cast<PetscReal *>(psi + kPsiComponents * p);
  parts[0] = value.re;
  parts[1] = value.im;
}
