// The median dual of the mesh. Each vertex is a node, whose control volume is bounded by the lines from the middles of
// its edges to the centres of its cells. Normals point out of the volume, and are as long as their faces.
#pragma once

#include "plex.hpp"

#include <vector>

struct Node {
  Point wall;                    // the normals of its faces on walls, summed
  PetscInt first_link, end_link; // by rising neighbour
  PetscInt first_opening, end_opening;
  bool has_triangle; // among its cells
};

// A mesh edge as one of its nodes sees it.
struct Link {
  Point normal;
  Point span;   // to the neighbour
  Point weight; // of the difference along the span, in the node's least-squares gradient
  Point offset; // from the edge's middle to its face's, if it is on a wall
  PetscInt neighbour;
};

// The half of a boundary edge that belongs to one node.
struct BoundaryFace {
  Point normal, centre;
  Point position; // of the node
  PetscInt node, patch;
  PetscInt neighbour; // at the edge's other end
  bool leads;         // the flow is on the left on the way there
};

// Nodes are numbered as in local vectors: this rank's own in reverse Cuthill-McKee order, then its ghosts.
struct Dual {
  std::vector<Node> nodes; // without the ghosts, as are the links and faces
  std::vector<Link> links;
  std::vector<BoundaryFace> wall_faces, openings; // by rising node
  std::vector<Point> positions;
  std::vector<PetscInt> vertex, global; // the DMPlex point and the number among all ranks' nodes
};

// Collective.
PetscErrorCode CreateDual(const Domain &domain, Dual *dual);

struct Quantity {
  const char *name;
  PetscInt width;
};

// Collective. Gives a DM whose vectors hold these quantities, node by node.
PetscErrorCode CreateNodalDM(DM plex, const Dual &dual, const std::vector<Quantity> &quantities, DM *dm);
