// The median dual of the mesh. Each vertex is a node, whose control volume is bounded by the lines from the middles of
// its edges to the centres of its cells. Normals point out of the volume, and are as long as their faces.
#pragma once

#include "owned.hpp"
#include "point.hpp"

#include <petscdm.h>

#include <vector>

using OwnedDM = Owned<DM, DMDestroy>;

struct Node {
  Point wall, far_field;         // the normals of its boundary faces, summed; zero without any
  PetscInt first_link, end_link; // by rising neighbour
};

// A mesh edge as one of its nodes sees it.
struct Link {
  Point normal;
  Point span;   // to the neighbour
  Point weight; // of the difference along the span, in the node's least-squares gradient
  PetscInt neighbour;
};

// A node on a wall, and the next one with the flow on the left; -1 where the wall ends.
struct WallNode {
  PetscInt node, next;
  Point position;
};

// Nodes are numbered as in local vectors: this rank's own in reverse Cuthill-McKee order, then its ghosts.
struct Dual {
  std::vector<Node> nodes; // without the ghosts, as are the links and walls
  std::vector<Link> links;
  std::vector<WallNode> walls;
  std::vector<PetscInt> vertex, global; // the DMPlex point and the number among all ranks' nodes
};

// Collective.
PetscErrorCode CreateDual(DM plex, Dual *dual);

struct Quantity {
  const char *name;
  PetscInt width;
};

// Collective. Gives a DM whose vectors hold these quantities, node by node.
PetscErrorCode CreateNodalDM(DM plex, const Dual &dual, const std::vector<Quantity> &quantities, DM *dm);
