// The mesh as a distributed DMPlex.
#pragma once

#include "boundary.hpp"
#include "owned.hpp"

#include <petscdmplex.h>

using OwnedDM = Owned<DM, DMDestroy>;

// The label that gives each edge of the boundary its patch.
inline constexpr char kBoundaryLabel[] = "boundary";

struct MeshOptions {
  std::string path; // empty for the built-in mesh
  BoundaryOptions boundary;
  PetscInt refinements = 0;

  std::string Name() const { return path.empty() ? "the built-in mesh" : path; }
};

// The region of the flow, and what surrounds it.
struct Domain {
  OwnedDM plex; // a rank has all cells around the vertices that it owns
  Boundary boundary;
  FreeStream free_stream;
};

// Collective. Reads, checks, distributes and refines the mesh. Its file may add to the free stream's angle.
PetscErrorCode CreateDomain(const MeshOptions &options, const FreeStream &free_stream, Domain *domain);

// These number the vertices from 0.
PetscErrorCode GetPoints(DM dm, std::vector<Point> *points);
PetscErrorCode GetCell(DM dm, PetscInt c, PetscInt first_vertex, Cell *cell);

// Marks the points of the chart that another rank owns.
PetscErrorCode GetGhosts(DM dm, std::vector<bool> *is_ghost);
