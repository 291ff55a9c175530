// Checks that a mesh's cells tile a region.
#include "mesh.hpp"

#include <algorithm>

namespace {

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

void DropRepeatedCorner(Cell *cell) {
  for (int k = 0; cell->size == 4 && k < 4; ++k) {
    if (cell->Side(k)[0] != cell->Side(k)[1]) continue;
    std::rotate(cell->corner.begin() + k, cell->corner.begin() + k + 1, cell->corner.end());
    cell->size = 3;
  }
}

} // namespace

void OrientCells(Mesh *mesh) {
  if (mesh->cells.empty()) Fail("the mesh has no cells");
  for (Cell &cell : mesh->cells) {
    DropRepeatedCorner(&cell);
    const int orientation = Orientation(*mesh, cell);
    if (orientation == 0)
      Fail("cell ", &cell - mesh->cells.data(), ", at ", Describe(mesh->points[cell.corner[0]]),
           ", is flat or partly inverted");
    if (orientation < 0) std::reverse(cell.corner.begin(), cell.corner.begin() + cell.size);
  }
}

std::vector<Edge> OuterEdges(const Mesh &mesh) {
  std::vector<Edge> sides, outer;
  for (const Cell &cell : mesh.cells)
    for (int k = 0; k < cell.size; ++k) sides.push_back(cell.Side(k));
  std::sort(sides.begin(), sides.end());
  const auto twice = std::adjacent_find(sides.begin(), sides.end());
  if (twice != sides.end()) Fail("two cells overlap at ", Describe(mesh, *twice), "; one is inverted or repeated");
  for (const Edge &side : sides)
    if (!std::binary_search(sides.begin(), sides.end(), Edge{side[1], side[0]})) outer.push_back(side);
  return outer;
}

std::string Describe(Point point) {
  std::ostringstream text;
  text << '(' << point.x << ", " << point.y << ')';
  return text.str();
}

std::string Describe(const Mesh &mesh, Edge edge) {
  return "the edge from " + Describe(mesh.points[edge[0]]) + " to " + Describe(mesh.points[edge[1]]);
}
