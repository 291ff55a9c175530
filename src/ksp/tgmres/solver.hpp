// The restarted iteration of KSPTGMRES.
#pragma once

#include "ksp/tgmres/arnoldi.hpp"
#include "ksp/tgmres/hessenberg.hpp"

namespace slant {

struct TgmresSettings {
  PetscInt restart = 30;
  bool single_basis = false;
  bool flexible = false;
  bool verify = true;
};

class Tgmres {
public:
  static constexpr PetscInt kWorkVectors = 4; // that KSPSetUp() must provide

  PetscErrorCode Solve(KSP ksp, const TgmresSettings &settings);
  // x = the solution so far. x may be the KSP's own solution only at the end of a cycle.
  PetscErrorCode BuildSolution(KSP ksp, Vec x);

  const Hessenberg &hessenberg() const { return hessenberg_; }
  bool on_device() { return arnoldi_.basis().executor().on_device(); }
  bool left_single_basis() const { return left_single_basis_; }
  PetscInt second_passes() const { return arnoldi_.second_passes(); }

private:
  // What a cycle started from, and what its recurrence says that it reached.
  struct Cycle {
    PetscReal start, promised;
    bool claimed_convergence, broke_down;

    // Whether it promised progress, and delivered less than half of the digits.
    bool FellShort(PetscReal reached) const {
      return promised < 0.999 * start && reached > PetscSqrtReal(start) * PetscSqrtReal(promised);
    }
  };

  PetscErrorCode Iterate(KSP ksp, bool verify);
  PetscErrorCode RunCycle(KSP ksp, bool verify, PetscReal goal, Cycle *cycle);
  PetscErrorCode ApplyOperator(KSP ksp);

  Arnoldi arnoldi_;
  Basis preconditioned_; // of the flexible variant
  Hessenberg hessenberg_;
  int columns_ = 0;
  bool flexible_ = false;
  bool has_correction_ = false; // that the KSP's solution still lacks
  bool left_single_basis_ = false;
};

} // namespace slant
