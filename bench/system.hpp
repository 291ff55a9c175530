// The system that a problem names: a model problem, or a PETSc binary matrix FILE. Beside that may lie the vectors
// FILE.rhs, and FILE.coordinates with a point's coordinates in each block, which give the rigid motions.
#pragma once

#include "driver.hpp"

#include <petscmat.h>

#include <string>

namespace slant::bench {

inline bool IsFile(const std::string &spec) { return spec.find(':') == std::string::npos; }

// Stock CSR on the host. It keeps the vectors of its file.
PetscErrorCode LoadProblem(const std::string &spec, Mat *original);

// For a converted copy of `original`: gives it the rigid motions, and the constants as its null space if they are one.
PetscErrorCode AttachNullSpaces(Mat original, Mat A);
// The file's, or else ones.
PetscErrorCode SetRightHandSide(Mat original, Vec b);

} // namespace slant::bench
