// One problem on one mesh, and the work that all such solves have taken.
#pragma once

#include "davidson.hpp"

enum class Problem { Mode, Source };

struct Solution {
  Mesh mesh;
  Problem problem = Problem::Mode;
  double k = 0, dominance_ratio = 0; // of a mode
  double tolerance = 0;              // that the iteration reached
  OwnedVec flux;                     // a mode's is mostly positive, at any scale
  double least = 0, most = 0;        // of its cells' means, over all groups and ranks
};

// Collective. Refuses a mesh that cannot fit, before anything is allocated for it.
PetscErrorCode CheckSize(const Deck &deck, double cells, const Basis &basis, const StorageTypes &types);

// Only the fundamental mode, and a subcritical core's response, have one sign throughout.
PetscErrorCode CheckSign(const Solution &solution);

struct MeshSolver {
  StorageTypes types;
  IterationSettings settings;
  bool uses_nodes = false;

  PetscInt64 iterations = 0, linear_iterations = 0;
  double work = 0;                       // linear iterations times their rows, the same on all ranks
  double setup_seconds = 0, seconds = 0; // before the iterations, and in them

  PetscErrorCode SetFromOptions();
  // Fills in a solution that has its mesh and problem. `lower` has the same cells at a lower order. It and `coarse`
  // may be null.
  PetscErrorCode Solve(const Solution *lower, CoarseMesh *coarse, double tolerance, Solution *solution);

private:
  PetscErrorCode Introduce(const Multigroup &system, Task *task);

  PetscLogStage stage_ = 0;
  bool is_introduced_ = false;
};
