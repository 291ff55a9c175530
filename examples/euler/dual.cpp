#include "dual.hpp"

#include "driver.hpp"
#include "plex.hpp"

#include <algorithm>
#include <numeric>

namespace {

// Fills dual->vertex, and sizes dual->nodes.
PetscErrorCode OrderNodes(DM plex, Dual *dual) {
  std::vector<bool> is_ghost;
  IS order;
  const PetscInt *place;
  PetscInt first, end;

  PetscFunctionBeginUser;
  PetscCall(DMPlexGetDepthStratum(plex, 0, &first, &end));
  PetscCall(DMPlexGetOrdering(plex, MATORDERINGRCM, nullptr, &order));
  PetscCall(ISGetIndices(order, &place));
  dual->vertex.resize(end - first);
  for (PetscInt vertex = first; vertex < end; ++vertex) dual->vertex[place[vertex] - first] = vertex;
  PetscCall(ISRestoreIndices(order, &place));
  PetscCall(ISDestroy(&order));
  PetscCall(GetGhosts(plex, &is_ghost));
  const auto is_own = [&](PetscInt vertex) { return !is_ghost[vertex]; };
  dual->nodes.resize(std::stable_partition(dual->vertex.begin(), dual->vertex.end(), is_own) - dual->vertex.begin());
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode NumberGlobally(DM plex, Dual *dual) {
  DM dm;
  PetscSection global;

  PetscFunctionBeginUser;
  PetscCall(CreateNodalDM(plex, *dual, {{"Number", 1}}, &dm));
  PetscCall(DMGetGlobalSection(dm, &global));
  for (const PetscInt vertex : dual->vertex) {
    PetscInt offset;
    PetscCall(PetscSectionGetOffset(global, vertex, &offset));
    dual->global.push_back(offset < 0 ? -(offset + 1) : offset); // PETSc's mark for a ghost
  }
  PetscCall(DMDestroy(&dm));
  PetscFunctionReturn(kSuccess);
}

// Gives each own node a link for each of its edges. `node_of` and `points` go by vertices, counted from 0.
PetscErrorCode LinkNodes(DM plex, PetscInt first_vertex, const std::vector<PetscInt> &node_of,
                         const std::vector<Point> &points, Dual *dual) {
  PetscFunctionBeginUser;
  for (std::size_t i = 0; i < dual->nodes.size(); ++i) {
    const PetscInt vertex = dual->vertex[i], *edges, *ends;
    PetscInt count;
    PetscCall(DMPlexGetSupportSize(plex, vertex, &count));
    PetscCall(DMPlexGetSupport(plex, vertex, &edges));
    dual->nodes[i].first_link = PetscInt(dual->links.size());
    for (PetscInt k = 0; k < count; ++k) {
      PetscCall(DMPlexGetCone(plex, edges[k], &ends));
      const PetscInt other = ends[ends[0] == vertex] - first_vertex;
      dual->links.push_back({{}, points[other] - points[vertex - first_vertex], {}, node_of[other]});
    }
    dual->nodes[i].end_link = PetscInt(dual->links.size());
    std::sort(dual->links.end() - count, dual->links.end(),
              [](const Link &a, const Link &b) { return a.neighbour < b.neighbour; });
  }
  PetscFunctionReturn(kSuccess);
}

// Adds what one side of a cell gives to the control volume of the node at one of its ends.
void AddFaces(PetscInt from, PetscInt to, Point inner, Point outer, PetscInt condition, Dual *dual) {
  if (from >= PetscInt(dual->nodes.size())) return;
  Node &node = dual->nodes[from];
  const auto leads_there = [&](const Link &link) { return link.neighbour == to; };
  std::find_if(dual->links.begin() + node.first_link, dual->links.begin() + node.end_link, leads_there)->normal +=
      inner;
  if (condition == kWall) node.wall += outer;
  if (condition == kFarField) node.far_field += outer;
}

PetscErrorCode SumNormals(DM plex, PetscInt first_vertex, const std::vector<PetscInt> &node_of,
                          const std::vector<Point> &points, Dual *dual) {
  std::vector<PetscInt> next_on_wall(points.size(), -1);
  std::vector<bool> is_on_wall(points.size());
  DMLabel boundary;
  PetscInt cells;

  PetscFunctionBeginUser;
  PetscCall(DMGetLabel(plex, kBoundaryLabel, &boundary));
  PetscCall(DMPlexGetHeightStratum(plex, 0, nullptr, &cells));
  for (PetscInt c = 0; c < cells; ++c) {
    const PetscInt *edges;
    Cell cell;
    Point centre;
    PetscCall(GetCell(plex, c, first_vertex, &cell));
    PetscCall(DMPlexGetCone(plex, c, &edges));
    for (int k = 0; k < cell.size; ++k) centre += points[cell.corner[k]] * (1.0 / cell.size);
    for (int k = 0; k < cell.size; ++k) {
      const auto [a, b] = cell.Side(k);
      const Point middle = (points[a] + points[b]) * 0.5;
      const Point from_a_to_b = TurnRight(centre - middle);
      PetscInt condition;
      PetscCall(DMLabelGetValue(boundary, edges[k], &condition));
      AddFaces(node_of[a], node_of[b], from_a_to_b, TurnRight(middle - points[a]), condition, dual);
      AddFaces(node_of[b], node_of[a], from_a_to_b * -1, TurnRight(points[b] - middle), condition, dual);
      if (condition != kWall) continue;
      next_on_wall[a] = node_of[b];
      is_on_wall[a] = is_on_wall[b] = true;
    }
  }
  for (PetscInt i = 0; i < PetscInt(dual->nodes.size()); ++i) {
    const PetscInt vertex = dual->vertex[i] - first_vertex;
    if (is_on_wall[vertex]) dual->walls.push_back({i, next_on_wall[vertex], points[vertex]});
  }
  PetscFunctionReturn(kSuccess);
}

// Solves the normal equations of the plane that fits a node's neighbours best.
void WeighLinks(const Node &node, std::vector<Link> *links) {
  PetscReal xx = 0, xy = 0, yy = 0;
  const auto first = links->begin() + node.first_link, end = links->begin() + node.end_link;
  for (auto link = first; link != end; ++link) {
    xx += link->span.x * link->span.x;
    xy += link->span.x * link->span.y;
    yy += link->span.y * link->span.y;
  }
  for (auto link = first; link != end; ++link)
    link->weight = Point{Dot({yy, -xy}, link->span), Dot({-xy, xx}, link->span)} * (1 / (xx * yy - xy * xy));
}

} // namespace

PetscErrorCode CreateDual(DM plex, Dual *dual) {
  std::vector<Point> points;
  PetscInt first_vertex;

  PetscFunctionBeginUser;
  PetscCall(OrderNodes(plex, dual));
  PetscCall(NumberGlobally(plex, dual));
  PetscCall(GetPoints(plex, &points));
  PetscCall(DMPlexGetDepthStratum(plex, 0, &first_vertex, nullptr));
  std::vector<PetscInt> node_of(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) node_of[dual->vertex[i] - first_vertex] = PetscInt(i);
  PetscCall(LinkNodes(plex, first_vertex, node_of, points, dual));
  PetscCall(SumNormals(plex, first_vertex, node_of, points, dual));
  for (const Node &node : dual->nodes) WeighLinks(node, &dual->links);
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CreateNodalDM(DM plex, const Dual &dual, const std::vector<Quantity> &quantities, DM *dm) {
  PetscSection layout;
  IS permutation;
  PetscInt points, first_vertex;

  PetscFunctionBeginUser;
  PetscCall(DMPlexGetChart(plex, nullptr, &points));
  PetscCall(DMPlexGetDepthStratum(plex, 0, &first_vertex, nullptr));
  std::vector<PetscInt> order(points);
  std::iota(order.begin(), order.end(), 0);
  std::copy(dual.vertex.begin(), dual.vertex.end(), order.begin() + first_vertex);
  PetscCall(ISCreateGeneral(PETSC_COMM_SELF, points, order.data(), PETSC_COPY_VALUES, &permutation));

  PetscCall(PetscSectionCreate(PETSC_COMM_WORLD, &layout));
  PetscCall(PetscSectionSetNumFields(layout, PetscInt(quantities.size())));
  PetscCall(PetscSectionSetChart(layout, 0, points));
  PetscCall(PetscSectionSetPermutation(layout, permutation));
  for (PetscInt field = 0; field < PetscInt(quantities.size()); ++field) {
    const auto [name, width] = quantities[field];
    PetscCall(PetscSectionSetFieldName(layout, field, name));
    PetscCall(PetscSectionSetFieldComponents(layout, field, width));
    for (const PetscInt vertex : dual.vertex) {
      PetscCall(PetscSectionAddDof(layout, vertex, width));
      PetscCall(PetscSectionSetFieldDof(layout, vertex, field, width));
    }
  }
  PetscCall(PetscSectionSetUp(layout));
  PetscCall(DMClone(plex, dm));
  PetscCall(DMSetLocalSection(*dm, layout));
  PetscCall(PetscSectionDestroy(&layout));
  PetscCall(ISDestroy(&permutation));
  PetscFunctionReturn(kSuccess);
}
