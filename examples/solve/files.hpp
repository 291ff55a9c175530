// Reads and writes Matrix Market and PETSc binary files. Rank 0 does the work; a failure there is an error on every
// rank, whose message names the file and the cause.
#pragma once

#include <petscmat.h>

#include <string>

// Fills a new matrix from a square one. Unless the options say otherwise, it gets one of Slant's types.
PetscErrorCode LoadMatrix(const char *path, Mat A);

// Takes b from the file at `path`. Without one, it takes a vector that follows the matrix in its file, and says so, or
// else ones.
PetscErrorCode LoadRightHandSide(const std::string &path, const std::string &matrix_path, Vec b);

// Claims the file of -solution, whose name must tell its format.
PetscErrorCode GetSolutionPath(std::string *path);
PetscErrorCode SaveVector(const std::string &path, Vec x);
