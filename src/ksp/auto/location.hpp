// Whether a system is solved on the host or on a GPU, and on which.
#pragma once

#include "glue/petsc.hpp"
#include "ksp/auto/settings.hpp"

namespace slant::automatic {

struct Demand {
  double entries;       // on a rank, in the mean
  const char *obstacle; // that a GPU has shown, or null
};

struct Location {
  std::optional<int> gpu; // this rank's; all ranks have one, or none
  const char *reason = "";
  bool awaits_work = false; // enough of which would repay the start of CUDA
  // The same for the ranks that share a GPU or, without one, a node.
  std::uint64_t processor = 0;
};

// Collective. It starts no GPU, unless PETSc has CUDA and several to pick from.
PetscErrorCode Locate(MPI_Comm comm, const Settings &settings, const Demand &demand, Location *location);

// Work is counted in entries times iterations of multigrid, and not by the clock, so that runs repeat.
inline constexpr Count kIterationsOfSetUp = 15;
// Tells of work that stayed on the host only to spare the start of CUDA.
void NoteHostWork(const Demand &demand, Count iterations);
// Whether by now this process has lost more to such work than that start takes.
bool RepaysStart(const Demand &demand);

} // namespace slant::automatic
