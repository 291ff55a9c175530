// Loads a linear system from its files, and saves its solution. Rank 0 does the work; a failure there is an error on
// every rank, whose message names the file and the cause.
#pragma once

#include "owned.hpp"

#include <string>
#include <vector>

using Vectors = std::vector<OwnedVec>;

// Those that the options leave out are empty.
struct SystemPaths {
  PetscErrorCode SetFromOptions();

  std::string matrix, rhs, null_space, coordinates, solution;
};

// Fills a new matrix from a square one. Unless the options say otherwise, it gets one of Slant's types.
PetscErrorCode LoadMatrix(const char *path, Mat A);

// The same, with its null space and rigid motions. Without a file of their own, the right-hand sides are those in the
// matrix's file, and it says so, or else one of ones.
PetscErrorCode LoadSystem(const SystemPaths &paths, Mat A, Vectors *b);

// The file's name tells the format.
PetscErrorCode SaveVectors(const std::string &path, const Vectors &x);
