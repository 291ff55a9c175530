// Matrix Market files. Both functions throw std::exception with the cause.
#pragma once

#include "triplets.hpp"

#include <ostream>
#include <string>

// The file may be gzipped. Symmetric storage is expanded. Pattern entries are 1, and an array's zeros are kept only on
// the diagonal.
Triplets ReadMatrixMarket(const std::string &path);

void WriteMatrixMarket(std::ostream &stream, const std::vector<PetscScalar> &vector);
