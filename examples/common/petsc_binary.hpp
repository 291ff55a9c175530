// PETSc's binary files. MatLoad() trusts their indices, and its viewer obeys any option in NAME.info, so they are read
// and checked here. These functions throw the cause of a failure.
#pragma once

#include "triplets.hpp"

#include <optional>
#include <ostream>
#include <string>

bool IsPetscBinary(const std::string &path);

// The file's first object. Of NAME.info, only the block size is read.
Triplets ReadPetscBinary(const std::string &path);

// The file's first vector, if only matrices precede it.
std::optional<Triplets> FindPetscBinaryVector(const std::string &path);

void WritePetscBinary(std::ostream &stream, std::vector<PetscScalar> vector);
