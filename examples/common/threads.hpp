// Sharing a rank's setup among the cores that other ranks leave free.
#pragma once

#include "driver.hpp"

#include <algorithm>
#include <future>
#include <thread>
#include <vector>

// Cuts a grid's lines, of `length` points each, into runs. Each thread calls its own copy of work(first, end), which
// must not call PETSc.
template <class Work>
PetscErrorCode ShareLines(PetscInt lines, PetscInt length, const Work &work) {
  constexpr PetscInt kLeastPoints = 1 << 15; // that are worth a thread
  std::vector<std::future<void>> others;
  PetscMPIInt ranks;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  const PetscInt cores = PetscInt(std::thread::hardware_concurrency()) / ranks;
  const PetscInt threads = std::max<PetscInt>(1, std::min(cores, lines * length / kLeastPoints));
  const auto first_line = [&](PetscInt64 thread) { return PetscInt(thread * lines / threads); };
  for (PetscInt t = 1; t < threads; ++t)
    others.push_back(std::async(std::launch::async, work, first_line(t), first_line(t + 1)));
  work(0, first_line(1));
  for (std::future<void> &other : others) other.get();
  PetscFunctionReturn(kSuccess);
}
