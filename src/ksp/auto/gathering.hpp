// Brings the rows of a group's ranks to their leader's executor.
#pragma once

#include "glue/revision.hpp"
#include "ksp/auto/place.hpp"
#include "pc/amg/modes.hpp"
#include "sparse/graph.hpp"

namespace slant::automatic {

// Both are collective on all ranks, which must conclude them. The first takes a parallel AIJ matrix that has changed.
PetscErrorCode GatherMatrix(Place &place, Mat A, Change change, OwnedCsr *corner, Entries *outside);
// In place, from the host.
PetscErrorCode GatherModes(Place &place, amg::Modes *modes);

} // namespace slant::automatic
