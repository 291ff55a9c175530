// The conservative scheme: Crank-Nicolson for psi, and three levels for phi. With the operators of operators.hpp,
//
//   (I - i (dt/2) H) w = psi,                              psi += 2 (w - psi),  phi += rise,
//   (I + (dt^2/2) K) d = dt^2 (lambda |psi|^2 - K phi),    rise += d.
//
// Solving for phi's second difference d keeps the solver's error from being divided by dt^2.
#pragma once

#include "operators.hpp"
#include "stepping_solver.hpp"

struct Scheme {
  State state;
  Operators operators;
  SteppingSolver psi_solver, phi_solver;
  OwnedVec work; // like phi
};

// Refuses a grid that cannot fit. An order that is yet to be chosen counts as the lowest.
PetscErrorCode CheckSize(const State &state);

// Builds the operators and the solvers. An order or a step that the settings leave open is chosen to suit the fields.
PetscErrorCode SetUp(Scheme &scheme);

// Turns the initial phi_t into the first rise.
PetscErrorCode Start(Scheme &scheme);

PetscErrorCode Step(Scheme &scheme);

// What the scheme conserves, up to the solvers' tolerance.
struct Invariants {
  PetscReal mass, energy;
};
PetscErrorCode MeasureInvariants(const Scheme &scheme, Invariants *invariants);
