// Paces the lines that a long run prints about its progress.
#pragma once

#include "driver.hpp"

class Progress {
public:
  PetscErrorCode SetFromOptions() {
    PetscFunctionBeginUser;
    PetscOptionsBegin(PETSC_COMM_WORLD, nullptr, "Progress", nullptr);
    PetscCall(PetscOptionsReal("-progress", "Seconds between lines of progress", nullptr, period_, &period_, nullptr));
    PetscOptionsEnd();
    PetscFunctionReturn(kSuccess);
  }

  // The ranks' clocks differ, so use this only to decide on a PetscPrintf().
  bool IsDue() {
    if (MPI_Wtime() - last_ < period_) return false;
    last_ = MPI_Wtime();
    return true;
  }

private:
  PetscReal period_ = 2;
  double last_ = MPI_Wtime();
};
