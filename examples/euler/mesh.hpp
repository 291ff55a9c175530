// A whole mesh, as the first rank holds it before DMPlex takes over. These functions throw the cause of a fault.
#pragma once

#include "point.hpp"

#include <array>
#include <string>
#include <vector>

using Edge = std::array<PetscInt, 2>;

struct Cell {
  int size; // 3 or 4
  std::array<PetscInt, 4> corner;

  Edge Side(int k) const { return {corner[k], corner[(k + 1) % size]}; }
};

// A named part of the boundary.
struct Marker {
  std::string name;
  std::vector<Edge> edges;
};

struct Mesh {
  std::vector<Point> points;
  std::vector<Cell> cells;
  std::vector<Marker> markers;
  PetscReal alpha_offset = 0; // degrees that the file adds to the angle of attack
};

// The markers that the user has given each boundary condition.
struct MarkerNames {
  std::vector<std::string> wall, far_field;
};

struct Boundary {
  std::vector<Edge> wall, far_field;
};

// Reads any supported file. Point numbers are in range.
Mesh ReadMesh(const std::string &path);
Mesh ReadSu2(const std::string &path);
// Refuses a Gmsh file that is too short for the counts that it declares.
void CheckGmshCounts(const std::string &path);

// A symmetric airfoil of chord 1, with the markers "airfoil" and "farfield".
Mesh BuiltInAirfoil();

// Makes all cells counter-clockwise. A flat cell is a fault, as is one that turns against most others.
void OrientCells(Mesh *mesh);

// Gives every boundary edge of an oriented mesh its condition.
Boundary FindBoundary(const Mesh &mesh, const MarkerNames &names);
