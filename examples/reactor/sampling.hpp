// A solution's exact means over the cells of another mesh of the same core, for output.
#pragma once

#include "tally.hpp"

// Collective. The first rank gets a value for each of those cells, with x running fastest. It is the sum over the
// groups of weights(material) * flux.
using GroupWeights = std::function<const Reals &(const Material &)>;
PetscErrorCode SampleField(const Solution &solution, const GroupWeights &weights, const Axes &cells, Reals *values);

// The power of each of those cells along z.
Powers SampleProfile(const Mesh &mesh, const Tally &tally, const Axis &cells);
