#include "dual.hpp"

#include "driver.hpp"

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
      dual->links.push_back({{}, points[other] - points[vertex - first_vertex], {}, {}, node_of[other]});
    }
    dual->nodes[i].end_link = PetscInt(dual->links.size());
    std::sort(dual->links.end() - count, dual->links.end(),
              [](const Link &a, const Link &b) { return a.neighbour < b.neighbour; });
  }
  PetscFunctionReturn(kSuccess);
}

// Adds what one side of a cell gives to the control volume of the node at one of its ends.
void AddToLink(PetscInt from, PetscInt to, Point normal, Dual *dual) {
  if (from >= PetscInt(dual->nodes.size())) return;
  const Node &node = dual->nodes[from];
  const auto leads_there = [&](const Link &link) { return link.neighbour == to; };
  Link &link = *std::find_if(dual->links.begin() + node.first_link, dual->links.begin() + node.end_link, leads_there);
  link.normal += normal;
}

PetscErrorCode SumNormals(DM plex, PetscInt first_vertex, const std::vector<PetscInt> &node_of,
                          const std::vector<Point> &points, Dual *dual, std::vector<BoundaryFace> *faces) {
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
      PetscInt patch;
      PetscCall(DMLabelGetValue(boundary, edges[k], &patch));
      AddToLink(node_of[a], node_of[b], from_a_to_b, dual);
      AddToLink(node_of[b], node_of[a], from_a_to_b * -1, dual);
      if (cell.size == 3 && node_of[a] < PetscInt(dual->nodes.size())) dual->nodes[node_of[a]].has_triangle = true;
      if (patch < 0) continue;
      const Point normal = TurnRight(points[b] - points[a]) * 0.5;
      faces->push_back({normal, (points[a] + middle) * 0.5, points[a], node_of[a], patch, node_of[b], true});
      faces->push_back({normal, (points[b] + middle) * 0.5, points[b], node_of[b], patch, node_of[a], false});
    }
  }
  PetscFunctionReturn(kSuccess);
}

// Hands the own nodes their faces.
void SortFaces(std::vector<BoundaryFace> faces, const std::vector<Patch> &patches, Dual *dual) {
  std::stable_sort(faces.begin(), faces.end(),
                   [](const BoundaryFace &a, const BoundaryFace &b) { return a.node < b.node; });
  auto face = faces.begin();
  for (PetscInt i = 0; i < PetscInt(dual->nodes.size()); ++i) {
    Node &node = dual->nodes[i];
    node.first_opening = PetscInt(dual->openings.size());
    for (; face != faces.end() && face->node == i; ++face) {
      const bool is_wall = patches[face->patch].condition.kind == Kind::Wall;
      (is_wall ? dual->wall_faces : dual->openings).push_back(*face);
      if (is_wall) node.wall += face->normal;
    }
    node.end_opening = PetscInt(dual->openings.size());
  }
}

// Solves the normal equations of the plane that fits a node's neighbours best. Each counts by its inverse distance
// cubed: along a line, only that power makes the slope exact for a parabola at any spacing. With equal weights, the far
// neighbours decide the slope wherever cells grow fast. But in stretched cells, as of a boundary layer, weights make
// the scheme unstable, so the power fades there.
void WeighLinks(const Node &node, PetscReal full_power, std::vector<Link> *links) {
  constexpr PetscReal kStretched = 8; // the ratio of the longest link to the shortest that halves the power
  const auto first = links->begin() + node.first_link, end = links->begin() + node.end_link;
  const auto [shortest, longest] =
      std::minmax_element(first, end, [](const Link &a, const Link &b) { return Length(a.span) < Length(b.span); });
  const PetscReal power = full_power / (1 + std::pow(Length(longest->span) / Length(shortest->span) / kStretched, 4));
  const auto weighted = [&](Point span) { return span * std::pow(Length(span), -power); };
  PetscReal xx = 0, xy = 0, yy = 0;
  for (auto link = first; link != end; ++link) {
    const Point term = weighted(link->span);
    xx += term.x * link->span.x;
    xy += term.x * link->span.y;
    yy += term.y * link->span.y;
  }
  for (auto link = first; link != end; ++link) {
    const Point term = weighted(link->span);
    link->weight = Point{Dot({yy, -xy}, term), Dot({-xy, xx}, term)} * (1 / (xx * yy - xy * xy));
  }
}

// The face of an edge on a wall lies wholly to one side of it. A flux from the edge's middle is of first order there,
// and costs total pressure wherever the wall curves. The face is its normal turned, so its middle is known.
void OffsetWallLinks(Dual *dual) {
  for (const BoundaryFace &face : dual->wall_faces) {
    const Node &node = dual->nodes[face.node];
    for (PetscInt l = node.first_link; l < node.end_link; ++l) {
      Link &link = dual->links[l];
      if (link.neighbour != face.neighbour) continue;
      // Gradients are not trusted further from the edge than its own ends are from its middle.
      const PetscReal reach = std::min(Length(link.span) / Length(link.normal), 1.0) / 2;
      link.offset = TurnRight(link.normal) * (face.leads ? -reach : reach);
    }
  }
}

} // namespace

PetscErrorCode CreateDual(const Domain &domain, Dual *dual) {
  DM plex = domain.plex;
  std::vector<BoundaryFace> faces;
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
  PetscCall(SumNormals(plex, first_vertex, node_of, points, dual, &faces));
  SortFaces(std::move(faces), domain.boundary.patches, dual);
  for (std::size_t i = 0; i < dual->nodes.size(); ++i)
    dual->positions.push_back(points[dual->vertex[i] - first_vertex]);
  // A bow shock does not settle among weights or offsets.
  const bool is_supersonic = domain.free_stream.IsSupersonic();
  for (const Node &node : dual->nodes) WeighLinks(node, is_supersonic ? 0 : 3, &dual->links);
  if (!is_supersonic) OffsetWallLinks(dual);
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
