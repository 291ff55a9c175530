// The invariants in the course of a run. Calls that give an error code are collective.
#pragma once

#include "records.hpp"
#include "schedule.hpp"
#include "scheme.hpp"

class History {
public:
  PetscErrorCode SetFromOptions();

  // Measures the invariants at the first and the last step, and wherever the file has a row.
  PetscErrorCode Record(const Scheme &scheme);
  // Drafts the file with the rows so far, if one was asked for.
  PetscErrorCode Write(const Settings &settings) const;

  const Invariants &latest() const { return rows_.back().values; }
  // The change since t = 0; relative, unless the value was zero.
  Invariants Drift(const Invariants &values) const;

  // These and the two above serve the first rank.
  void Save(Records *records) const;
  void Restore(const Records &records, PetscInt step);

private:
  struct Sample {
    PetscInt step;
    Invariants values;
  };

  std::string path_;
  Schedule schedule_;
  std::vector<Sample> rows_;
};
