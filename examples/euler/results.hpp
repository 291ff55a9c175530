// What is printed and written of a flow. All calls are collective.
#pragma once

#include "dual.hpp"
#include "gas.hpp"

#include <string>

struct Flow {
  const Dual &dual;
  Primitive free_stream;
  std::vector<Primitive> nodes; // this rank's own
};

PetscErrorCode CopyToHost(Vec state, Flow *flow);

// Prints the range of the Mach number, and the walls' lift and drag coefficients.
PetscErrorCode PrintResults(const Flow &flow, PetscReal chord);

// Writes the pressure coefficient along the walls as CSV.
PetscErrorCode WriteSurface(const Flow &flow, const std::string &path);

// Fails now if DMPlex could not write a field at the end of the run.
PetscErrorCode CheckFieldFits(DM plex);

// Writes the density, velocity, pressure and Mach number as VTU.
PetscErrorCode WriteField(DM plex, const Flow &flow, const std::string &path);
