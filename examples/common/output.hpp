// File work that the first rank does for all. These functions are collective, and their errors start with the path.
#pragma once

#include "driver.hpp"

#include <functional>
#include <ostream>
#include <type_traits>

// Calls `work` on the first rank. What it throws becomes an error on every rank.
PetscErrorCode OnFirstRank(const std::string &path, const std::function<void()> &work);

// Gives all ranks the first one's plain data, or its text.
template <class Value>
PetscErrorCode ShareFromFirstRank(Value *value) {
  static_assert(std::is_trivially_copyable_v<Value>);
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Bcast(value, int(sizeof(Value)), MPI_BYTE, 0, PETSC_COMM_WORLD));
  PetscFunctionReturn(kSuccess);
}
PetscErrorCode ShareFromFirstRank(std::string *text);

// Has `write` fill a draft of a claimed output (see paths.hpp). The file at `path` stays until that is published.
PetscErrorCode WriteFile(const std::string &path, const std::function<void(std::ostream &)> &write);

// Puts all drafts in place, unless the standard output has failed. RunDriver() does so after a run that succeeded.
PetscErrorCode PublishOutputs();

// Not collective.
void DiscardOutputs();
bool StandardOutputHasFailed();
