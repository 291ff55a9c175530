// Refusing a problem that cannot fit, before anything is allocated for it.
#pragma once

#include <petscvec.h>

#include <string>

// What a whole problem needs. These are reals, as a refused size may overflow any integer.
struct Footprint {
  double nonzeros;    // of all its matrices
  double vector_size; // of all its vectors and solvers, in scalars
  double most_index;  // the most rows or nonzeros that one object has
};

// Collective. Fails, naming `subject`, if the ranks' equal shares exceed memory or PETSc's indices.
PetscErrorCode CheckFits(const std::string &subject, const Footprint &footprint, VecType vec_type);

// For a reader, which works on one rank: throws unless the host has that much memory.
void RequireMemory(const std::string &subject, double bytes);
