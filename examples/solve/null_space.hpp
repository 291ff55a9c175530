// What a user knows of a matrix's kernel. All calls are collective.
#pragma once

#include "files.hpp"

// The vectors, which it makes orthonormal, must be independent, and A must take them to zero. If its adjoint does so
// too, they become that one's null space as well. `name` is for messages.
PetscErrorCode SetNullSpace(const std::string &name, const Vectors &vectors, bool is_constant, Mat A);

// Takes out of b what lies in the adjoint's null space, and so cannot be solved for. It says so unless that is
// rounding.
PetscErrorCode MakeConsistent(Mat A, Vec b);

// Gives A the near-null space of elasticity. The coordinates have A's blocks.
PetscErrorCode SetRigidMotions(Vec coordinates, Mat A);

// MatConvert() keeps none of them.
PetscErrorCode CopyNullSpaces(Mat from, Mat to);
