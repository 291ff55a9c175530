// Matrix Market files, plain or gzipped. Both functions throw std::exception with the cause.
#pragma once

#include <petscsys.h>

#include <string>
#include <vector>

// Zero-based entries; duplicates add up.
struct Triplets {
  PetscInt rows = 0, cols = 0, block = 1;
  std::vector<PetscInt> row, column;
  std::vector<PetscScalar> value;

  void Add(PetscInt i, PetscInt j, PetscScalar v) {
    row.push_back(i);
    column.push_back(j);
    value.push_back(v);
  }
};

// Expands symmetric storage. Pattern entries are 1, and an array's zeros are kept only on the diagonal.
Triplets ReadMatrixMarket(const std::string &path);

void WriteMatrixMarket(const std::string &path, const std::vector<PetscScalar> &vector);
