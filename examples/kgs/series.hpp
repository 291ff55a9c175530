// The files of a run: the final fields, and frames on the way. All calls are collective.
#pragma once

#include "state.hpp"
#include "vtk.hpp"

class Series {
public:
  // Claims every file that a run of that many steps will write.
  PetscErrorCode SetFromOptions(PetscInt steps);
  // If one is due. It is published at once, with a list of this run's frames so far, and outlasts a later failure.
  PetscErrorCode WriteFrame(const State &state);
  PetscErrorCode WriteFinal(const State &state) const;

private:
  std::string FramePath(PetscInt64 step) const;

  std::string path_, stem_;
  PetscInt every_ = 0, steps_ = 0;
  std::vector<VtkFrame> frames_;
};
