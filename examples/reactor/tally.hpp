// What a flux adds up to. Powers are means over fuel, as multiples of the mean over all fuel.
#pragma once

#include "solution.hpp"

#include <optional>

// A part of the core without fuel has none.
using Powers = std::vector<std::optional<double>>;

struct Tally {
  double total_power = 0, mean_power = 0; // at the flux's own scale
  Powers assemblies;                      // x runs fastest
  Powers layers;
  Reals region_fluxes;                   // the mean of each group in the first region, then in the next
  std::vector<Basis::Values> planes;     // for each cell along z, the moments of the power's profile
  double axial_peak = 0, local_peak = 0; // of that profile, and of the power at any point
};

// Collective.
PetscErrorCode TallyUp(const Solution &solution, Tally *tally);

double Highest(const Powers &powers);

// The sum over the groups of weight * flux in one cell, by moments.
void WeighGroups(const Mesh &mesh, const PetscScalar *flux, PetscInt cell, const Reals &weights, double *moments);
