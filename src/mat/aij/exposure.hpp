// A program can write to a matrix's values without telling PETSc, if it owns their array or has borrowed it. AIJ then
// multiplies by the new values. So while they are exposed, no copy of them may serve.
#pragma once

#include "mat/aij/decoration.hpp"

namespace slant {

// At an assembly: makes the next use on the GPU fetch the program's arrays, if the matrix has those.
PetscErrorCode AnnounceChange(Mat A, const Storage &storage);

// The others take a sequential AIJ matrix.

// Whether it was made around a program's arrays, as by MatCreateSeqAIJWithArrays().
PetscErrorCode HasUsersArrays(Mat A, bool *has);

// Counts from now on how often MatSeqAIJGetArray() has lent the values. Safe to repeat, and cheap.
PetscErrorCode WatchLoans(Mat A);

// Says why the values are exposed, or gives null if they are not.
PetscErrorCode GetExposure(Mat A, const Storage &storage, const char **reason);

// Makes the next use on the GPU fetch the host's values, if they are exposed.
PetscErrorCode DistrustDeviceCopy(Mat A, const Storage &storage);

} // namespace slant
