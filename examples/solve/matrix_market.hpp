// Matrix Market files. These functions throw the cause of a failure.
#pragma once

#include "lines.hpp"
#include "triplets.hpp"

#include <ostream>

bool IsMatrixMarket(std::string_view first_line);

// Symmetric storage is expanded, and pattern entries are 1.
Triplets ReadMatrixMarket(LineReader &lines);

// An array, from its columns one after the other.
void WriteMatrixMarket(std::ostream &stream, PetscInt rows, const std::vector<PetscScalar> &columns);
