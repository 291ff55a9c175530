// Gives the boundary of a mesh its conditions.
#pragma once

#include "mesh.hpp"

// An option with one value for all inlets or outlets, or one for each that the user has named. It may be absent.
struct MarkerValues {
  const char *option;
  std::vector<PetscReal> values = {};
};

struct BoundaryOptions {
  std::array<std::vector<std::string>, kKinds.size()> markers; // by kind
  std::vector<std::string> forces_on;
  MarkerValues inlet_pressure{"-inlet_pressure"}, inlet_temperature{"-inlet_temperature"}, inlet_angle{"-inlet_angle"};
  MarkerValues outlet_pressure{"-outlet_pressure"};
  PetscBool has_vortex = PETSC_TRUE;
};

struct Boundary {
  std::vector<Patch> patches;
  VortexSite vortex;
  // These go by patches too, and are only the first rank's.
  std::vector<std::vector<Edge>> edges;
  std::vector<std::vector<std::string>> markers;
};

// The mesh is oriented. Throws the cause of a fault.
Boundary FindBoundary(const Mesh &mesh, BoundaryOptions options, const FreeStream &free_stream);

// The speed that gas reaches from the highest total pressure at the boundary to the lowest static one. With far fields
// alone it is the free stream's.
PetscReal DrivingSpeed(const std::vector<Patch> &patches, const FreeStream &free_stream);
