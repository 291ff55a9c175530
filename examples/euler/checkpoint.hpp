// A flow as a file that any number of ranks can go on from. Both calls are collective.
#pragma once

#include "results.hpp"

// `cfl` is the next step's.
PetscErrorCode WriteCheckpoint(const Flow &flow, Vec state, PetscReal cfl, const std::string &path);

// The file must be of the same mesh. If it is of another free stream, the flow is fitted to this one and `cfl` stays.
PetscErrorCode ReadCheckpoint(const std::string &path, const Domain &domain, const Dual &dual, Vec state,
                              PetscReal *cfl);
