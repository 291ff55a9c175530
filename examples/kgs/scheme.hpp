// The conservative scheme: Crank-Nicolson for psi, and three levels for phi. With the operators of operators.hpp,
//
//   (I - i (dt/2) H) w = psi,                       psi += 2 (w - psi),  phi += rise,
//   (I + (dt^2/2) K) d = dt^2 (|psi|^2 - K phi),    rise += d.
//
// Solving for phi's second difference d keeps the solver's error from being divided by dt^2.
#pragma once

#include "star_matrix.hpp"
#include "state.hpp"
#include "stepping_solver.hpp"

struct Scheme {
  State state;
  StarMatrix psi_matrix, phi_matrix;
  SteppingSolver psi_solver, phi_solver;
  OwnedVec work; // like phi
};

// Builds the grid, the operators and the solvers, and sets the state at t = 0.
PetscErrorCode Start(const Settings &settings, const StorageTypes &types, Scheme &scheme);

PetscErrorCode Step(Scheme &scheme);

// What the scheme conserves, up to the solvers' tolerance.
struct Invariants {
  PetscReal mass, energy;
};
PetscErrorCode MeasureInvariants(const Scheme &scheme, Invariants *invariants);
