// What is printed and written of a flow. All calls are collective.
#pragma once

#include "dual.hpp"
#include "plex.hpp"

#include <string>

struct Flow {
  const Domain &domain;
  const Dual &dual;
  std::vector<Primitive> nodes = {};    // this rank's own
  std::vector<PetscReal> outflows = {}; // of mass, through the dual's openings

  PetscReal Mach(const Primitive &w) const {
    return std::sqrt(SpeedSquared(w) / domain.free_stream.gas.SoundSpeedSquared(w));
  }
  PetscReal PressureCoefficient(PetscInt node) const {
    return 2 * (nodes[node][kPressure] - 1 / domain.free_stream.gas.gamma) / Square(domain.free_stream.mach);
  }
};

// What the coefficients refer to.
struct Reference {
  PetscReal chord = 1;
  Point centre; // of the moment
};

// Prints the range of the Mach number, what acts on each marker, and the totals. Each line starts with `prefix`.
PetscErrorCode PrintResults(const Flow &flow, const Reference &reference, const char *prefix);

// Writes the pressure coefficient along the walls as CSV.
PetscErrorCode WriteSurface(const Flow &flow, const std::string &path);

// Fails now if DMPlex could not write a field at the end of the run.
PetscErrorCode CheckFieldFits(DM plex);

// Writes the density, velocity, pressure and Mach number as VTU.
PetscErrorCode WriteField(const Flow &flow, const std::string &path);
