// What a program's matrix is made of, and what has changed in it.
#pragma once

#include "distributed/ranks.hpp"
#include "glue/revision.hpp"

namespace slant::automatic {

// Whether it can be converted to AIJ.
PetscErrorCode GivesEntries(Mat A, bool *gives);
// Whether those entries are also what it multiplies by.
PetscErrorCode IsItsEntries(Mat A, bool *is);
// On this rank, for a matrix that gives them.
PetscErrorCode CountEntries(Mat A, double *entries);

class ChangeWatch {
public:
  // Collective. The largest change on any rank since the last call. A program can write to the values without a trace
  // in their state, so they are also compared by a checksum: of all if `thorough`, and else of a sample.
  PetscErrorCode Check(Mat A, Ranks &ranks, bool thorough, Change *change);

private:
  struct Part {
    Revision revision;
    PetscObjectId id;
    PetscObjectState state;
    std::size_t checksum;
  };

  std::vector<Part> parts_;
};

} // namespace slant::automatic
