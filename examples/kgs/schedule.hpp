// The steps at which an output is written.
#pragma once

#include "driver.hpp"

class Schedule {
public:
  // Reads OPTION_every, for the file that OPTION named. A period of 0 means never.
  PetscErrorCode SetFromOptions(const char *option, const std::string &path, PetscInt default_period) {
    PetscBool given;

    PetscFunctionBeginUser;
    period_ = path.empty() ? 0 : default_period;
    PetscOptionsBegin(PETSC_COMM_WORLD, nullptr, "Output", nullptr);
    PetscCall(PetscOptionsInt((option + std::string("_every")).c_str(), "Steps from one to the next", nullptr, period_,
                              &period_, &given));
    PetscOptionsEnd();
    PetscCheck(!given || (period_ > 0 && !path.empty()), PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
               "%s_every needs a positive number of steps, and %s FILE", option, option);
    PetscFunctionReturn(kSuccess);
  }

  bool IsDue(PetscInt step) const { return period_ > 0 && step % period_ == 0; }
  PetscInt period() const { return period_; }

private:
  PetscInt period_ = 0;
};
