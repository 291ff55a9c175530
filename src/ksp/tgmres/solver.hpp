// The restarted iteration of KSPTGMRES. A cycle finds the x + V y with the least residual, where A V_j = V_j+1 H.
//
// Saad and Schultz, "GMRES: a generalized minimal residual algorithm for solving nonsymmetric linear systems", SIAM J.
// Sci. Stat. Comput. 7(3), 1986. The flexible variant is Saad's, SIAM J. Sci. Comput. 14(2), 1993.
#pragma once

#include "ksp/krylov.hpp"
#include "ksp/tgmres/arnoldi.hpp"
#include "ksp/tgmres/hessenberg.hpp"

namespace slant {

struct TgmresSettings {
  PetscInt restart = 30;
  bool single_basis = false;
  bool flexible = false;
  bool verify = true;
};

// What KSPFGMRESSetModifyPC() was given.
struct ModifyPc {
#if PETSC_VERSION_LT(3, 24, 0)
  using Destroy = PetscErrorCode (*)(void *);
#else
  using Destroy = PetscCtxDestroyFn *;
#endif

  PetscErrorCode (*function)(KSP, PetscInt, PetscInt, PetscReal, void *) = nullptr;
  void *context = nullptr;
  Destroy destroy = nullptr;
};

class Tgmres : public Krylov {
public:
  TgmresSettings settings;
  ModifyPc modify_pc;

  const Hessenberg &hessenberg() const { return hessenberg_; }

private:
  enum { kBasisVector, kScratch, kMoreScratch, kProduct, kVectors }; // estimates of accuracy spare the last

  // What a cycle started from, and what its recurrence says that it reached.
  struct Cycle {
    PetscReal start, promised;
    bool claimed_convergence, broke_down;

    // Whether it promised progress, and delivered less than half of the digits.
    bool FellShort(PetscReal reached) const {
      return promised < 0.999 * start && reached > PetscSqrtReal(start) * PetscSqrtReal(promised);
    }
  };

  PetscErrorCode Iterate(System &system) override;
  PetscErrorCode CompleteSolution(System &system, Scalar *x) override;
  PetscErrorCode SetFromOptions(OptionItems PetscOptionsObject) override;
  PetscErrorCode ViewMethod(PetscViewer viewer) override;
  PetscErrorCode Uninstall() override;
  void Release() override;
  bool may_change_preconditioner() const override { return settings.flexible && modify_pc.function; }

  PetscErrorCode RunCycles(System &system, bool verify);
  PetscErrorCode RunCycle(System &system, bool verify, PetscReal goal, Cycle *cycle);
  PetscErrorCode ComputeResidual(System &system, PetscReal *norm);
  PetscErrorCode AcceptIfAtNoiseLevel(System &system, PetscReal norm);
  PetscErrorCode Extend(System &system);
  PetscErrorCode ApplyOperator(System &system);
  PetscErrorCode Project(System &system, PetscScalar h[]);
  PetscErrorCode AddCorrection(System &system, Scalar *x);

  Arnoldi arnoldi_;
  Basis preconditioned_; // of the flexible variant
  Hessenberg hessenberg_;
  int columns_ = 0;
  PetscReal first_norm_ = 0; // of the residual or, if that is larger, of b
  bool flexible_ = false;
  bool has_correction_ = false; // that the KSP's solution still lacks
  bool left_single_basis_ = false;
};

} // namespace slant
