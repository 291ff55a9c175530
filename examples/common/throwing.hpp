// For readers of files, which report their errors by exceptions.
#pragma once

#include "driver.hpp"

#include <stdexcept>

// Runs PETSc calls on this rank alone, and throws the message of their error.
template <class Calls>
void Throwing(const Calls &calls) {
  std::string message;
  const auto keep = [](MPI_Comm, int, const char *, const char *, PetscErrorCode code, PetscErrorType type,
                       const char *text, void *kept) {
    if (type == PETSC_ERROR_INITIAL) *static_cast<std::string *>(kept) = CauseOf(code, text);
    return code;
  };
  PetscCallAbort(PETSC_COMM_SELF, PetscPushErrorHandler(keep, &message));
  const PetscErrorCode code = calls();
  PetscCallAbort(PETSC_COMM_SELF, PetscPopErrorHandler());
  if (code != kSuccess) throw std::runtime_error(message);
}
