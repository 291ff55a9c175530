// A matrix or a vector as a reader gives it.
#pragma once

#include <petscsys.h>

#include <vector>

// Zero-based entries; duplicates add up.
struct Triplets {
  static constexpr double kEntryBytes = 2 * sizeof(PetscInt) + sizeof(PetscScalar);

  PetscInt rows = 0, cols = 0, block = 1;
  std::vector<PetscInt> row, column;
  std::vector<PetscScalar> value;

  void Add(PetscInt i, PetscInt j, PetscScalar v) {
    row.push_back(i);
    column.push_back(j);
    value.push_back(v);
  }
};
