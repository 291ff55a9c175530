// How Slant's programs start, end and fail.
#pragma once

#include "options.hpp"

#include <slant.h>

#include <functional>
#include <string>

// PETSC_SUCCESS, which PETSc 3.18 lacks.
inline constexpr auto kSuccess = PetscErrorCode(0);

// All of main(): starts PETSc, registers Slant, calls `run` and publishes its outputs. An error becomes the one line
// "name: cause" and exit status 1. Raise an error that all ranks know of on PETSC_COMM_WORLD; any other has to abort
// the job.
int RunDriver(int argc, char **argv, const char *name, const char *help, PetscErrorCode (*run)());

// Calls `step` under RunDriver(), and goes on after an error that all ranks know of. `cause` is empty if there was
// none.
PetscErrorCode Attempt(const std::function<PetscErrorCode()> &step, std::string *cause);

// What to tell a user of the error that a handler was given.
const char *CauseOf(PetscErrorCode code, const char *message);
