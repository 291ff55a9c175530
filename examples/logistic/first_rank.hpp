// Whole vectors, in the memory of the first rank's host. A VecScatter would put them on its GPU. All is collective.
#pragma once

#include <petscvec.h>

#include <vector>

// `whole` is left alone on the other ranks.
PetscErrorCode GatherOnFirstRank(Vec x, std::vector<PetscScalar> *whole);
PetscErrorCode ScatterFromFirstRank(const std::vector<PetscScalar> &whole, Vec x);
