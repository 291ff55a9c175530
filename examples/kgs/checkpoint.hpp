// Checkpoints hold all that a run's future depends on, in an order that is the same for any ranks and any PETSc.
// Calls that give an error code are collective.
#pragma once

#include "history.hpp"
#include "series.hpp"

struct Simulation {
  Scheme scheme;
  History history;
  Series series;
};

class Checkpoints {
public:
  // Also reads the checkpoint of -restart, and gives its settings.
  PetscErrorCode SetFromOptions(Presets *presets);

  bool is_restart() const { return !restart_path_.empty(); }
  // Takes the place of the initial data and of the scheme's start, once that is set up.
  PetscErrorCode Restore(Simulation &simulation);

  // Never where the run starts, as that would only repeat its input.
  bool IsDue(PetscInt step) const { return step > first_step_ && schedule_.IsDue(step); }
  // Drafts one, if they were asked for.
  PetscErrorCode Write(const Simulation &simulation) const;

private:
  PetscErrorCode RestoreField(const State &state, const std::string &name, int parts, Vec field) const;
  PetscErrorCode RestoreSolver(const State &state, const std::string &name, int parts, SteppingSolver &solver) const;

  std::string path_, restart_path_;
  Schedule schedule_;
  PetscInt first_step_ = 0;
  Records restart_; // on the first rank, until it is restored
};
