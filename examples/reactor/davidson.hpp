// The fundamental mode, or the response to a source, by the generalised Davidson method.
//
// Each iteration solves with A for the problem's residual, and adds the result to a subspace. With exact solves that is
// Arnoldi's method on F inv(A). But the residual is always the true one, so rough solves cost no accuracy.
#pragma once

#include "coarse_mesh.hpp"
#include "progress.hpp"

// How many flux vectors Iterate() holds at most.
int CountIterationVectors(const Deck &deck);

struct IterationSettings {
  PetscReal tolerance = 1e-7; // on |F flux - k A flux| / |k A flux|, or on |source + F flux - A flux| / |source|
  PetscBool is_tolerance_fixed = PETSC_FALSE; // or else the nodal method may choose another
  PetscInt most_iterations = 2000;
  Progress progress;

  PetscErrorCode SetFromOptions();
};

// Its pointers may be null.
struct Task {
  PetscReal tolerance = 0;
  Vec source = nullptr; // without one, the task is the fundamental mode
  Vec guess = nullptr;
  CoarseMesh *coarse = nullptr;
  std::function<PetscErrorCode()> after_first_step; // when every solver has been used
};

struct Mode {
  PetscReal k = 0;
  PetscReal dominance_ratio = 0; // a rough one, of the next eigenvalue to k
  OwnedVec flux;                 // a mode's has any scale, of either sign
  PetscInt iterations = 0;
};

PetscErrorCode Iterate(Multigroup &system, const Task &task, IterationSettings &settings, Mode *mode);
