// Model problems for the benchmarks and the tests. docs/performance.md describes them.
#pragma once

#include "noise.hpp"

#include <petscmat.h>

#include <functional>
#include <string>
#include <vector>

namespace slant::model {

struct Entry {
  PetscInt column;
  double value;
};
using Row = std::vector<Entry>;

struct Problem {
  PetscInt rows = 0, cols = 0, block = 1;
  // Appends the entries of a row, in any order. The first of two entries in one column counts.
  std::function<void(PetscInt, Row &)> fill;
};

// NAME:POINTS[:BLOCK[:GROUP]], with POINTS along each axis. block3d takes a BLOCK size, 5 by default. A GROUP shuffles
// the grid points within groups of that many. Throws std::invalid_argument.
Problem Parse(const std::string &spec);

// Creates and assembles a matrix of the given type.
PetscErrorCode Assemble(MPI_Comm comm, const Problem &problem, MatType type, Mat *A);

} // namespace slant::model
