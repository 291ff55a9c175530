// The nodal method's control of its error: it raises the order, and then refines the nodes, until the results settle.
#pragma once

#include "estimator.hpp"

struct NodalSettings {
  PetscReal tolerance = 0.005;    // of powers
  PetscReal node_size = 0;        // 0 chooses
  PetscInt order = 0;             // 0 chooses, and lets the nodes be refined
  PetscInt most_refinements = -1; // -1 limits the work instead

  PetscErrorCode SetFromOptions();
};

// Collective. Fills in a solution that has its problem. A source in a core with fuel needs that core's fundamental
// `mode`, and starts from its mesh. A fixed order gives no errors, and others may exceed the tolerance.
PetscErrorCode SolveByNodes(const Deck &deck, const Solution *mode, const NodalSettings &settings, MeshSolver &solver,
                            Solution *solution, std::optional<Errors> *errors);

// Collective. The fundamental mode of `deck` on the nodes, at the order and to the tolerance of another solution.
PetscErrorCode SolveLike(const Solution &other, const Deck &deck, MeshSolver &solver, Solution *solution);
