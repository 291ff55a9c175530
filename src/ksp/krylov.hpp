// The PETSc side of a Krylov method: its life cycle, monitors and convergence test.
#pragma once

#include "ksp/conventions.hpp"
#include "ksp/system.hpp"

namespace slant {

class Krylov {
public:
  virtual ~Krylov() = default;

  // Makes `ksp` a solver of that type. The caller adds its norms and functions.
  template <class Type>
  static PetscErrorCode Create(KSP ksp) {
    PetscFunctionBegin;
    SlantCall(Install(ksp, std::make_unique<Type>()));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  template <class Type = Krylov>
  static Type &Of(KSP ksp) {
    return static_cast<Type &>(*static_cast<Krylov *>(ksp->data));
  }

  // In place of KSPSolve(), for a KSP that has no operators, and a convergence test of its own.
  PetscErrorCode Solve(const ArraySystem &arrays);
  // Within the convergence test: adds to x, a copy of the solution, what that still lacks.
  PetscErrorCode Complete(Scalar *x) { return CompleteSolution(*system_, x); }

protected:
  // Goes on from the solution and the iteration count as they are, and sets a reason. It reserves at least
  // kAccuracyVectors vectors and one set of sums.
  virtual PetscErrorCode Iterate(System &system) = 0;
  virtual PetscErrorCode CompleteSolution(System &, Scalar *) { return PETSC_SUCCESS; }
  virtual PetscErrorCode SetFromOptions(OptionItems) { return PETSC_SUCCESS; }
  // The viewer is an ASCII one.
  virtual PetscErrorCode ViewMethod(PetscViewer) { return PETSC_SUCCESS; }
  virtual bool may_change_preconditioner() const { return false; }
  // Frees what solves have left.
  virtual void Release() {}
  // Removes the functions that the type composed.
  virtual PetscErrorCode Uninstall() { return PETSC_SUCCESS; }

  // Logs the norm of iteration ksp_->its, and calls the monitors.
  PetscErrorCode Report(PetscReal norm);
  PetscErrorCode TestConvergence(PetscReal norm);
  // Both of those, after a check that the norm is finite, and then the limit on iterations. The iteration counts
  // from this call of Iterate().
  PetscErrorCode Conclude(PetscInt iteration, PetscReal norm);
  // Sets the reason, on every rank, if the value is not finite.
  PetscErrorCode CheckFinite(PetscReal value);
  // Whether the norms that Conclude() has seen suggest that the next one will not end the solve.
  bool ExpectsToGoOn() const;
  // Whether this call of Iterate() follows another in the same solve, which has reported the residual that it starts
  // from.
  bool resumes() const { return resumes_; }
  void CountTo(PetscInt iteration) { ksp_->its = first_iteration_ + iteration; }
  bool has_default_test() const { return ksp_->converged == KSPConvergedDefault; }
  const System::Kind &kind() const { return system_->kind(); }

  KSP ksp_ = nullptr;

private:
  static void Install(KSP ksp, std::unique_ptr<Krylov> method);
  PetscErrorCode Solve();
  PetscErrorCode IterateUntilSound(System &system);
  PetscErrorCode CouldMislead(bool *could) const;
  PetscErrorCode BuildSolution(Vec x, Vec *result);
  PetscErrorCode View(PetscViewer viewer);
  PetscErrorCode Reset();

  std::optional<System> system_{std::in_place};
  BuiltSolution built_solution_;
  bool has_solved_ = false, resumes_ = false;
  PetscInt first_iteration_ = 0;
  PetscReal last_norm_ = 0, norm_before_ = 0;
};

} // namespace slant
