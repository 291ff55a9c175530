// The fundamental mode, by the generalised Davidson method.
//
// Each iteration solves with A for the eigenproblem's residual, and adds the result to a subspace. With exact solves
// that is Arnoldi's method on F inv(A). But the residual is always the true one, so rough solves cost no accuracy.
#pragma once

#include "multigroup.hpp"
#include "progress.hpp"

// How many flux vectors FindFundamentalMode() holds at most.
int CountEigenVectors(const Deck &deck);

struct EigenSettings {
  PetscReal tolerance = 1e-7; // on |F flux - k A flux| / |k A flux|
  PetscInt most_iterations = 2000;
  Progress progress;

  PetscErrorCode SetFromOptions();
};

struct Mode {
  PetscReal k = 0;
  OwnedVec flux; // positive, at any scale
  PetscInt iterations = 0;
};

PetscErrorCode FindFundamentalMode(Multigroup &system, const EigenSettings &settings, Mode *mode);
