// How Slant's programs start, read their options and fail.
#pragma once

#include <slant.h>

#include <functional>
#include <initializer_list>
#include <string>
#include <utility>

// PETSC_SUCCESS, which PETSc 3.18 lacks.
inline constexpr auto kSuccess = PetscErrorCode(0);

// All of main(): starts PETSc, registers Slant and calls `run`. An error becomes the one line "name: cause" and exit
// status 1. Raise an error that all ranks know of on PETSC_COMM_WORLD; any other has to abort the job.
int RunDriver(int argc, char **argv, const char *name, const char *help, PetscErrorCode (*run)());

// Calls `step` under RunDriver(), and goes on after an error that all ranks know of. `cause` is empty if there was
// none.
PetscErrorCode Attempt(const std::function<PetscErrorCode()> &step, std::string *cause);

// Sets each option that the user has not given, as in {{"-pc_type", "jacobi"}}. None is reported as unused.
PetscErrorCode SetDefaultOptions(std::initializer_list<std::pair<const char *, const char *>> defaults);

// Makes CUDA vectors the default of -vec_type and -dm_vec_type, if PETSc has a GPU to use.
PetscErrorCode DefaultToGpuVectors();

// Gives the file name after `option`, or an empty one if the option is absent.
PetscErrorCode GetPath(const char *option, std::string *path);
