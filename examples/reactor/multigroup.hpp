// The operators of the eigenproblem F flux = k A flux, where F is fission and A is leakage, removal and scattering.
// A has one matrix per group; what couples the groups acts within a cell, and comes from the cross sections.
// Cross sections act on every moment alike. A flux vector holds this rank's rows group after group.
#pragma once

#include "csr_matrix.hpp"
#include "mesh.hpp"
#include "storage_types.hpp"

struct Multigroup {
  std::string name; // for messages
  int groups = 0;
  bool has_upscatter = false;
  int moments = 0;
  PetscInt rows = 0;             // of one group, on this rank
  std::vector<CsrMatrix> stored; // the matrices of finite differences
  std::vector<OwnedKSP> solvers; // each has its group's matrix
  OwnedVec material, volume;     // of each row's cell; outside the core both are 0
  OwnedVec cross_sections;       // of all materials, on every rank
  OwnedVec source, solution;     // of one group
  PetscInt64 iterations = 0;     // of all solves so far
};

PetscErrorCode CreateMultigroup(const Mesh &mesh, const StorageTypes &types, Multigroup *system);

PetscErrorCode CreateFlux(const Multigroup &system, Vec *flux);

PetscErrorCode SetFlatFlux(const Multigroup &system, Vec flux);

// Sets q to the deck's source, integrated over each cell.
PetscErrorCode SetFixedSource(const Mesh &mesh, Vec q);

// y = F x, or the same with F's transpose.
enum class Transposed : bool { No, Yes };
PetscErrorCode ApplyFission(const Multigroup &system, Transposed transposed, Vec x, Vec y);

// y = A x
PetscErrorCode ApplyLosses(const Multigroup &system, Vec x, Vec y);

// Solves A x = b without up-scatter, by one pass from the fastest group to the slowest.
PetscErrorCode SweepGroups(Multigroup &system, Vec b, Vec x);

// Copies a flux of the same cells that has fewer moments.
PetscErrorCode RaiseOrder(const Multigroup &system, int moments, Vec lower, Vec flux);

// A coarse vector holds a value for each group of the first cell, then of the next.
PetscErrorCode RestrictToMeans(const Multigroup &system, Vec flux, Vec coarse);
// y += scale F coarse
PetscErrorCode AddCoarseFission(const Multigroup &system, PetscReal scale, Vec coarse, Vec y);
