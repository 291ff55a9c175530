// The mesh as a distributed DMPlex.
#pragma once

#include "mesh.hpp"

#include <petscdmplex.h>

// The label of the boundary's edges, and its values.
inline constexpr char kBoundaryLabel[] = "boundary";
enum : PetscInt { kWall = 1, kFarField = 2 };

struct MeshOptions {
  std::string path; // empty for the built-in mesh
  MarkerNames markers;
  PetscInt refinements = 0;

  std::string Name() const { return path.empty() ? "the built-in mesh" : path; }
};

// Collective. Reads, checks, distributes and refines the mesh. A rank has all cells around the vertices that it owns.
// The offset is the angle in degrees that the file adds to that of attack.
PetscErrorCode CreatePlex(const MeshOptions &options, DM *dm, PetscReal *alpha_offset);

// These number the vertices from 0.
PetscErrorCode GetPoints(DM dm, std::vector<Point> *points);
PetscErrorCode GetCell(DM dm, PetscInt c, PetscInt first_vertex, Cell *cell);

// Marks the points of the chart that another rank owns.
PetscErrorCode GetGhosts(DM dm, std::vector<bool> *is_ghost);
