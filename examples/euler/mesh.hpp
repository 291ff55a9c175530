// A whole mesh, as the first rank holds it before DMPlex takes over. These functions throw the cause of a fault.
#pragma once

#include "conditions.hpp"

#include <array>
#include <optional>
#include <sstream>
#include <stdexcept>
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
  std::string number = {};       // another name for it, if the file numbers its markers
  std::optional<Kind> kind = {}; // if the file tells it
};

struct Mesh {
  std::vector<Point> points;
  std::vector<Cell> cells;
  std::vector<Marker> markers;
  PetscReal alpha_offset = 0; // degrees that the file adds to the angle of attack
};

inline constexpr std::size_t kMostMarkers = 100000, kLongestName = 256;

template <class... Parts>
[[noreturn]] void Fail(const Parts &...parts) {
  std::ostringstream cause;
  (cause << ... << parts);
  throw std::runtime_error(cause.str());
}

// Each reads a plain or a gzipped file, and the first one any format. Point numbers are in range.
Mesh ReadMesh(const std::string &path);
Mesh ReadSu2(const std::string &path);
Mesh ReadGmsh(const std::string &path);
Mesh ReadFluent(const std::string &path);

// A symmetric airfoil of chord 1, with the markers "airfoil" and "farfield".
Mesh BuiltInAirfoil();

// Makes all cells counter-clockwise, and a quadrilateral that repeats a corner a triangle. A flat cell is a fault.
void OrientCells(Mesh *mesh);

// The sorted edges of an oriented mesh that have one cell, which is on their left. Cells that overlap are a fault.
std::vector<Edge> OuterEdges(const Mesh &mesh);

// For messages.
std::string Describe(Point point);
std::string Describe(const Mesh &mesh, Edge edge);
