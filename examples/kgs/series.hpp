// The fields of a run in files: the final ones, and frames on the way. Calls that give an error code are collective.
#pragma once

#include "records.hpp"
#include "schedule.hpp"
#include "state.hpp"
#include "vtk.hpp"

class Series {
public:
  PetscErrorCode SetFromOptions();
  // Claims every frame from the state's step on.
  PetscErrorCode ClaimFrames(const State &state);

  bool IsFrameDue(PetscInt step) const { return schedule_.IsDue(step); }
  // Drafts it, and a list of this run's frames so far.
  PetscErrorCode WriteFrame(const State &state);
  PetscErrorCode WriteFinal(const State &state) const;

  // On the first rank. A restarted run goes on listing its earlier frames, if they lie where the new ones go.
  void Save(Records *records) const;
  void Restore(const Records &records);

private:
  std::string FramePath(PetscInt64 step) const;

  std::string path_, stem_;
  Schedule schedule_;
  PetscInt steps_ = 0;
  std::vector<VtkFrame> frames_;
};
