// Where a nodal mesh needs more nodes.
#pragma once

#include "solution.hpp"

// Collective. Cuts a quarter off those ends of the nodes, across the whole core, at which the flux's highest moments
// are largest. Repeated, that grades the mesh towards boundary layers and corners.
PetscErrorCode Refine(const Solution &solution, Axes *axes);
