// Reads and writes Matrix Market and PETSc binary files. Rank 0 does the work; a failure there is an error on every
// rank, whose message names the file and the cause.
#pragma once

#include <petscmat.h>

// Fills a new matrix from a square one. Unless the options say otherwise, it gets one of Slant's types.
PetscErrorCode LoadMatrix(const char *path, Mat A);

PetscErrorCode LoadVector(const char *path, Vec b);

// Matrix Market if the name ends in .mtx, and else PETSc binary. The file appears whole or not at all.
PetscErrorCode SaveVector(const char *path, Vec x);
