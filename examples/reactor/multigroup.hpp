// The operators of the eigenproblem F flux = k A flux, where F is fission and A is leakage, removal and scattering.
// A has one matrix per group; what couples the groups acts within a cell, and comes from the cross sections.
// A flux vector holds this rank's cells group after group.
#pragma once

#include "mesh.hpp"

struct Multigroup {
  std::string name; // for messages
  int groups = 0;
  bool has_upscatter = false;
  PetscInt cells = 0; // on this rank
  std::vector<StarMatrix> matrices;
  std::vector<OwnedKSP> solvers;
  OwnedVec material, volume; // of each cell; outside the core both are 0
  OwnedVec cross_sections;   // of all materials, on every rank
  OwnedVec source, solution; // of one group
  PetscInt64 iterations = 0; // of all solves so far
};

PetscErrorCode CreateMultigroup(const Mesh &mesh, Multigroup *system);

PetscErrorCode CreateFlux(const Multigroup &system, Vec *flux);

// y = F x, or the same with F's transpose.
enum class Transposed : bool { No, Yes };
PetscErrorCode ApplyFission(const Multigroup &system, Transposed transposed, Vec x, Vec y);

// y = A x
PetscErrorCode ApplyLosses(const Multigroup &system, Vec x, Vec y);

// Solves A x = b without up-scatter, by one pass from the fastest group to the slowest.
PetscErrorCode SweepGroups(Multigroup &system, Vec b, Vec x);

// These set a vector of the mesh's DMDA: to one group's flux, and to the sum over the groups of nu_fission * flux.
PetscErrorCode ExtractGroup(const Multigroup &system, int group, Vec flux, Vec values);
PetscErrorCode ExtractPower(const Multigroup &system, Vec flux, Vec values);
