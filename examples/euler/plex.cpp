#include "plex.hpp"

#include "gas.hpp"
#include "memory.hpp"
#include "output.hpp"

#include <petscsf.h>

#include <algorithm>
#include <cmath>

namespace {

// Collective. The first rank has the mesh.
PetscErrorCode CheckSize(const Mesh &mesh, const MeshOptions &options) {
  constexpr double kVectors = 50; // with GMRES's basis
  constexpr double kPerEntry = 4; // scalars that assembly keeps beside the matrix
  std::array<double, 2> counts{};
  auto &[points, links] = counts;
  PetscMPIInt ranks;

  PetscFunctionBeginUser;
  for (const Cell &cell : mesh.cells) {
    points += 0.5 * (cell.size - 2);
    links += cell.size;
  }
  PetscCall(ShareFromFirstRank(&counts));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  const double growth = std::pow(4.0, double(options.refinements));
  const double unknowns = growth * points * kFields, entries = growth * (points + links) * kFields * kFields;
  PetscCall(CheckFits(options.Name() + " with -refine " + std::to_string(options.refinements),
                      {entries, kVectors * unknowns + kPerEntry * entries, std::max(entries / ranks, 2 * unknowns)},
                      VECSTANDARD));
  PetscFunctionReturn(kSuccess);
}

// DMPlex wants every point in a cell, and the cells of one shape together.
void Tidy(Mesh *mesh, Boundary *boundary) {
  std::stable_partition(mesh->cells.begin(), mesh->cells.end(), [](const Cell &cell) { return cell.size == 3; });
  std::vector<PetscInt> number(mesh->points.size(), -1);
  std::vector<Point> used;
  const auto renumber = [&](PetscInt &point) {
    if (number[point] < 0) {
      number[point] = PetscInt(used.size());
      used.push_back(mesh->points[point]);
    }
    point = number[point];
  };
  for (Cell &cell : mesh->cells) std::for_each_n(cell.corner.begin(), cell.size, renumber);
  for (std::vector<Edge> &edges : boundary->edges)
    for (Edge &edge : edges) std::for_each(edge.begin(), edge.end(), renumber);
  mesh->points = std::move(used);
}

// Some of DMPlex's steps give no new mesh when they have nothing to do.
PetscErrorCode Replace(DM *dm, DM next) {
  PetscFunctionBeginUser;
  if (!next) PetscFunctionReturn(kSuccess);
  PetscCall(DMDestroy(dm));
  *dm = next;
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Build(const Mesh &mesh, DM *dm) {
  const std::array<PetscInt, 2> counts{PetscInt(mesh.points.size()), PetscInt(mesh.cells.size())};
  std::vector<PetscInt> sizes, cones;
  std::vector<PetscScalar> coordinates;
  DM with_edges;

  PetscFunctionBeginUser;
  for (const Cell &cell : mesh.cells) {
    sizes.push_back(cell.size);
    for (int k = 0; k < cell.size; ++k) cones.push_back(counts[1] + cell.corner[k]);
  }
  sizes.resize(counts[0] + counts[1]);
  for (const Point point : mesh.points) coordinates.insert(coordinates.end(), {point.x, point.y});
  const std::vector<PetscInt> orientations(cones.size());
  PetscCall(DMPlexCreate(PETSC_COMM_WORLD, dm));
  PetscCall(DMSetDimension(*dm, 2));
  PetscCall(
      DMPlexCreateFromDAG(*dm, 1, counts.data(), sizes.data(), cones.data(), orientations.data(), coordinates.data()));
  PetscCall(DMPlexInterpolate(*dm, &with_edges));
  PetscCall(Replace(dm, with_edges));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode LabelEdges(DM dm, const std::vector<Edge> &edges, PetscInt first_vertex, PetscInt value) {
  PetscFunctionBeginUser;
  for (const Edge &edge : edges) {
    const Edge ends{first_vertex + edge[0], first_vertex + edge[1]};
    const PetscInt *joining;
    PetscInt count;
    PetscCall(DMPlexGetJoin(dm, 2, ends.data(), &count, &joining));
    PetscCall(DMSetLabelValue(dm, kBoundaryLabel, joining[0], value));
    PetscCall(DMPlexRestoreJoin(dm, 2, ends.data(), &count, &joining));
  }
  PetscFunctionReturn(kSuccess);
}

// A PETSc without a graph partitioner cuts the list of cells into runs, so neighbours must be close in it.
PetscErrorCode OrderCells(const Mesh &mesh, DM *dm) {
  DMLabel shape;
  IS order;
  DM ordered;

  PetscFunctionBeginUser;
  PetscCall(DMLabelCreate(PETSC_COMM_SELF, "shape", &shape));
  for (std::size_t c = 0; c < mesh.cells.size(); ++c)
    PetscCall(DMLabelSetValue(shape, PetscInt(c), mesh.cells[c].size));
  PetscCall(DMPlexGetOrdering(*dm, MATORDERINGRCM, shape, &order));
  PetscCall(DMPlexPermute(*dm, order, &ordered));
  PetscCall(Replace(dm, ordered));
  PetscCall(ISDestroy(&order));
  PetscCall(DMLabelDestroy(&shape));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode DistributeAndRefine(PetscInt refinements, DM *dm) {
  PetscPartitioner partitioner;
  DM next;

  PetscFunctionBeginUser;
  PetscCall(DMPlexGetPartitioner(*dm, &partitioner));
  PetscCall(PetscPartitionerSetFromOptions(partitioner));
  PetscCall(DMPlexDistribute(*dm, 0, nullptr, &next));
  PetscCall(Replace(dm, next));
  for (PetscInt level = 0; level < refinements; ++level) {
    PetscCall(DMPlexSetRefinementUniform(*dm, PETSC_TRUE));
    PetscCall(DMRefine(*dm, PETSC_COMM_WORLD, &next));
    PetscCall(Replace(dm, next));
  }
  PetscCall(DMSetBasicAdjacency(*dm, PETSC_FALSE, PETSC_TRUE)); // cells that share a vertex
  PetscCall(DMPlexDistributeOverlap(*dm, 1, nullptr, &next));
  PetscCall(Replace(dm, next));
  PetscFunctionReturn(kSuccess);
}

// Gives all ranks what the first has found.
PetscErrorCode Share(Domain *domain) {
  std::vector<Patch> &patches = domain->boundary.patches;
  auto count = int(patches.size());

  PetscFunctionBeginUser;
  PetscCall(ShareFromFirstRank(&domain->free_stream));
  PetscCall(ShareFromFirstRank(&domain->boundary.vortex));
  PetscCall(ShareFromFirstRank(&count));
  patches.resize(count);
  PetscCallMPI(MPI_Bcast(patches.data(), int(count * sizeof(Patch)), MPI_BYTE, 0, PETSC_COMM_WORLD));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode CreateDomain(const MeshOptions &options, const FreeStream &free_stream, Domain *domain) {
  DM *const dm = domain->plex.address();
  Mesh mesh;
  Boundary &boundary = domain->boundary;
  PetscMPIInt ranks;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  domain->free_stream = free_stream;
  PetscCall(OnFirstRank(options.Name(), [&] {
    mesh = options.path.empty() ? BuiltInAirfoil() : ReadMesh(options.path);
    OrientCells(&mesh);
    domain->free_stream.alpha += mesh.alpha_offset;
    boundary = FindBoundary(mesh, options.boundary, domain->free_stream);
    Tidy(&mesh, &boundary);
  }));
  PetscCall(Share(domain));
  PetscCall(CheckSize(mesh, options));
  PetscCall(Build(mesh, dm));
  PetscCall(DMCreateLabel(*dm, kBoundaryLabel));
  for (std::size_t patch = 0; patch < boundary.edges.size(); ++patch)
    PetscCall(LabelEdges(*dm, boundary.edges[patch], PetscInt(mesh.cells.size()), PetscInt(patch)));
  if (ranks > 1) PetscCall(OrderCells(mesh, dm));
  PetscCall(DistributeAndRefine(options.refinements, dm));
  PetscCall(DMViewFromOptions(*dm, nullptr, "-dm_view"));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode GetPoints(DM dm, std::vector<Point> *points) {
  PetscSection layout;
  Vec coordinates;
  const PetscScalar *values;
  PetscInt first, end;

  PetscFunctionBeginUser;
  PetscCall(DMPlexGetDepthStratum(dm, 0, &first, &end));
  PetscCall(DMGetCoordinateSection(dm, &layout));
  PetscCall(DMGetCoordinatesLocal(dm, &coordinates));
  PetscCall(VecGetArrayRead(coordinates, &values));
  for (PetscInt vertex = first; vertex < end; ++vertex) {
    PetscInt count, offset;
    PetscCall(PetscSectionGetDof(layout, vertex, &count));
    PetscCheck(count == 2, PETSC_COMM_SELF, PETSC_ERR_SUP, "the mesh has curved cells");
    PetscCall(PetscSectionGetOffset(layout, vertex, &offset));
    points->push_back({values[offset], values[offset + 1]});
  }
  PetscCall(VecRestoreArrayRead(coordinates, &values));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode GetCell(DM dm, PetscInt c, PetscInt first_vertex, Cell *cell) {
  const PetscInt *edges, *orientations, *ends;
  PetscInt size;

  PetscFunctionBeginUser;
  PetscCall(DMPlexGetConeSize(dm, c, &size));
  PetscCheck(size == 3 || size == 4, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "cell %" PetscInt_FMT " is neither a triangle nor a quadrilateral", c);
  PetscCall(DMPlexGetCone(dm, c, &edges));
  PetscCall(DMPlexGetConeOrientation(dm, c, &orientations));
  cell->size = int(size);
  for (PetscInt k = 0; k < size; ++k) {
    PetscCall(DMPlexGetCone(dm, edges[k], &ends));
    cell->corner[k] = ends[orientations[k] < 0] - first_vertex;
  }
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode GetGhosts(DM dm, std::vector<bool> *is_ghost) {
  PetscSF shared;
  const PetscInt *ghosts;
  PetscInt points, count;

  PetscFunctionBeginUser;
  PetscCall(DMPlexGetChart(dm, nullptr, &points));
  PetscCall(DMGetPointSF(dm, &shared));
  PetscCall(PetscSFGetGraph(shared, nullptr, &count, &ghosts, nullptr));
  is_ghost->assign(points, false);
  for (PetscInt k = 0; k < count; ++k) (*is_ghost)[ghosts ? ghosts[k] : k] = true;
  PetscFunctionReturn(kSuccess);
}
