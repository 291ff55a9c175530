// Where a solve gets its methods from. All of it is collective on the leaders.
#pragma once

#include "ksp/auto/ladder.hpp"
#include "pc/adapter.hpp"

namespace slant::automatic {

struct Attempt {
  Choice choice;
  std::optional<Weights> jacobi;
  Preconditioning precondition; // also with `jacobi`
  bool is_petscs = false;       // and so may vary, and have side effects
};

class Tactics {
public:
  virtual ~Tactics() = default;

  // With its preconditioner set up. None if nothing is left to try.
  virtual PetscErrorCode Next(const Budget &budget, std::optional<Attempt> *attempt) = 0;
  virtual PetscErrorCode GiveUp(const Failure &failure) = 0;
};

} // namespace slant::automatic
