// Checks that a mesh's cells tile a region, and gives the region's boundary its conditions.
#include "mesh.hpp"

#include <strings.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <stdexcept>

namespace {

enum class Condition { None, Wall, FarField };

template <class... Parts>
[[noreturn]] void Fail(const Parts &...parts) {
  std::ostringstream cause;
  (cause << ... << parts);
  throw std::runtime_error(cause.str());
}

std::string Describe(Point point) {
  std::ostringstream text;
  text << '(' << point.x << ", " << point.y << ')';
  return text.str();
}

std::string Describe(const Mesh &mesh, Edge edge) {
  return "the edge from " + Describe(mesh.points[edge[0]]) + " to " + Describe(mesh.points[edge[1]]);
}

// 1 if counter-clockwise, -1 if clockwise, and 0 if flat or crossed. A quadrilateral may have one reflex corner.
int Orientation(const Mesh &mesh, const Cell &cell) {
  const auto at = [&](int k) { return mesh.points[cell.corner[k % cell.size]]; };
  int left = 0, right = 0;
  for (int k = 0; k < cell.size; ++k) {
    const PetscReal turn = Cross(at(k + 1) - at(k), at(k + 2) - at(k + 1));
    left += turn > 0;
    right += turn < 0;
  }
  return (left >= 3) - (right >= 3);
}

// The edges with one cell, each with that cell on its left.
std::map<Edge, Condition> OuterEdges(const Mesh &mesh) {
  std::vector<Edge> sides;
  for (const Cell &cell : mesh.cells)
    for (int k = 0; k < cell.size; ++k) sides.push_back(cell.Side(k));
  std::sort(sides.begin(), sides.end());
  const auto twice = std::adjacent_find(sides.begin(), sides.end());
  if (twice != sides.end()) Fail("two cells overlap at ", Describe(mesh, *twice));

  std::map<Edge, Condition> outer;
  for (const Edge &side : sides)
    if (!std::binary_search(sides.begin(), sides.end(), Edge{side[1], side[0]})) outer[side] = Condition::None;
  return outer;
}

bool Contains(const std::vector<std::string> &names, const std::string &name) {
  const auto matches = [&](const std::string &each) { return strcasecmp(each.c_str(), name.c_str()) == 0; };
  return std::any_of(names.begin(), names.end(), matches);
}

Condition ConditionOf(const std::string &marker, const MarkerNames &names) {
  const bool wall = Contains(names.wall, marker), far_field = Contains(names.far_field, marker);
  if (wall && far_field) Fail("marker '", marker, "' is in both -wall and -farfield");
  if (wall || far_field) return wall ? Condition::Wall : Condition::FarField;
  if (Contains({"airfoil", "wall"}, marker)) return Condition::Wall;
  if (Contains({"farfield"}, marker)) return Condition::FarField;
  Fail("marker '", marker, "' has no boundary condition; name it in -wall or -farfield");
}

void CheckNamesExist(const Mesh &mesh, const MarkerNames &names) {
  std::vector<std::string> known;
  std::string list;
  for (const Marker &marker : mesh.markers) {
    known.push_back(marker.name);
    list += (list.empty() ? "'" : ", '") + marker.name + "'";
  }
  for (const auto *given : {&names.wall, &names.far_field})
    for (const std::string &name : *given)
      if (!Contains(known, name)) Fail("there is no marker '", name, "'; the mesh has ", list.empty() ? "none" : list);
}

} // namespace

void OrientCells(Mesh *mesh) {
  if (mesh->cells.empty()) Fail("the mesh has no cells");
  long balance = 0;
  for (const Cell &cell : mesh->cells) balance += Orientation(*mesh, cell);
  const int usual = balance < 0 ? -1 : 1;
  for (Cell &cell : mesh->cells) {
    const int orientation = Orientation(*mesh, cell);
    if (orientation != usual)
      Fail("cell ", &cell - mesh->cells.data(), ", at ", Describe(mesh->points[cell.corner[0]]), ", is ",
           orientation == 0 ? "flat or partly inverted" : "inverted");
    if (usual < 0) std::reverse(cell.corner.begin(), cell.corner.begin() + cell.size);
  }
}

Boundary FindBoundary(const Mesh &mesh, const MarkerNames &names) {
  CheckNamesExist(mesh, names);
  std::map<Edge, Condition> outer = OuterEdges(mesh);
  for (const Marker &marker : mesh.markers) {
    const Condition condition = ConditionOf(marker.name, names);
    for (const Edge &edge : marker.edges) {
      auto found = outer.find(edge);
      if (found == outer.end()) found = outer.find({edge[1], edge[0]});
      if (found == outer.end()) Fail("marker '", marker.name, "': ", Describe(mesh, edge), " is not on the boundary");
      if (found->second != Condition::None && found->second != condition)
        Fail(Describe(mesh, edge), " is both a wall and a far field");
      found->second = condition;
    }
  }

  Boundary boundary;
  for (const auto &[edge, condition] : outer) {
    if (condition == Condition::None) Fail(Describe(mesh, edge), " is on the boundary, but in no marker");
    (condition == Condition::Wall ? boundary.wall : boundary.far_field).push_back(edge);
  }
  if (boundary.far_field.empty()) Fail("no marker is a far field; name one in -farfield");
  return boundary;
}
