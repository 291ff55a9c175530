#include "ksp/auto/passes.hpp"

#include <slant.h>

namespace slant::automatic {

PetscErrorCode Passes::Run(const Pass &pass, Ending *ending) {
  const Group &group = place_.group();
  const Choice &choice = pass.attempt.choice;
  // GMRES would spend itself on the largest rows. The iterates of CG do not depend on them.
  const bool equilibrates = choice.method == Method::Gmres && pass.problem.sized &&
                            pass.problem.sized->traits().has_uneven_rows && pass.norms.scaled > 0;
  const Real start = pass.weighs || equilibrates ? pass.norms.weighted : pass.norms.plain;
  ArraySystem system{place_.executor(),
                     group.rows(),
                     group.first_row(),
                     group.all_rows(),
                     pass.problem.multiply,
                     pass.attempt.jacobi,
                     pass.attempt.precondition,
                     pass.attempt.is_petscs || !pass.problem.matrix,
                     pass.r,
                     pass.d};

  PetscFunctionBegin;
  pass_ = &pass;
  unit_ = start > 0 ? start / (equilibrates ? pass.norms.scaled : pass.norms.plain) : 1;
  goal_ = pass.aims_lower ? pass.tolerance / 2 : PETSC_MAX_REAL;
  is_exhausted_ = false;
  SlantCall(progress_.start(start));
  PetscCall(PrepareMethod());
  if (equilibrates) PetscCall(Equilibrate(&system));
  if (equilibrates || pass.left_out)
    system.multiply = [this, equilibrates](const Product &product) { return MultiplyAndAdjust(product, equilibrates); };
  const PetscErrorCode status = Krylov::Of(ksp_.get()).Solve(system);
  pass_ = nullptr;
  PetscCall(status);

  const KSPConvergedReason reason = ksp_->reason;
  *ending = {reason,
             {choice.method, choice.kind, reason > 0 ? "the true residual did not follow" : KSPConvergedReasons[reason],
              progress_.iterations()}};
  if (is_exhausted_)
    ending->failure.cause = "too slow", ending->failure.iterations_per_digit = progress_.iterations_per_digit();
  else if (choice.method != Method::Gmres) ending->failure.blame = Blame::Method;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Passes::PrepareMethod() {
  const Attempt &attempt = pass_->attempt;
  const Method method = attempt.choice.method;
  const Analysis *const matrix = pass_->problem.matrix;
  const bool is_complex_symmetric = matrix && matrix->traits().is_symmetric && !matrix->traits().is_hermitian;
  const auto test = [](KSP, PetscInt iteration, PetscReal norm, KSPConvergedReason *reason, void *self) {
    return static_cast<Passes *>(self)->Test(iteration, norm, reason);
  };
  KSP ksp = ksp_.get();
  PC unused; // but for PETSc's check of a norm that is not finite

  PetscFunctionBegin;
  if (method != method_) {
    ksp_.reset(), method_ = Method::Auto;
    PetscCall(KSPCreate(place_.group().leaders(), &ksp));
    ksp_.reset(ksp);
    PetscCall(KSPSetType(ksp, method == Method::Cg         ? KSPSLANTCG
                              : method == Method::Bicgstab ? KSPSLANTBCGS
                                                           : KSPTGMRES));
    PetscCall(KSPGetPC(ksp, &unused));
    PetscCall(KSPSetNormType(ksp, KSP_NORM_UNPRECONDITIONED));
    PetscCall(KSPSetPCSide(ksp, method == Method::Cg ? PC_LEFT : PC_RIGHT));
    PetscCall(KSPSetConvergenceTest(ksp, test, this, nullptr));
    method_ = method;
  }
  ksp->max_it = pass_->referee.most_iterations();
  ksp->ttol = std::min(goal_, pass_->tolerance) / unit_;
  PetscCall(KSPGMRESSetRestart(ksp, PetscInt(pass_->problem.restart)));
  PetscCall(KSPCGSetType(ksp, is_complex_symmetric ? KSP_CG_SYMMETRIC : KSP_CG_HERMITIAN));
  PetscCall(KSPTGMRESSetFlexible(ksp, PetscBool(attempt.is_petscs || attempt.choice.kind == Kind::Lu)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// For D^-1 A (M^-1 D) y = D^-1 r, with the rows' sizes in D.
PetscErrorCode Passes::Equilibrate(ArraySystem *system) {
  const Executor &exec = place_.executor();
  const Count rows = place_.rows();
  const auto precondition = [this, exec, rows, unscaled = system->precondition](const Scalar *r,
                                                                                Scalar *z) -> PetscErrorCode {
    SlantCall(multiply_by_identity(exec, rows, {r, nullptr, z, 1, {sizes_.data()}}));
    return unscaled(z, z);
  };

  PetscFunctionBegin;
  if (inverse_sizes_.size() < rows) SlantCall(sizes_ = {exec, rows}, inverse_sizes_ = {exec, rows});
  SlantCall(tabulate_sizes(exec, rows, pass_->problem.row_size(), sizes_.data(), inverse_sizes_.data()));
  SlantCall(multiply_by_identity(exec, rows, {pass_->r, nullptr, pass_->r, 1, {inverse_sizes_.data()}}));
  SlantCall(system->precondition = precondition; place_.leaders().check());
  system->jacobi.reset();
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Passes::MultiplyAndAdjust(Product product, bool equilibrates) {
  const Executor &exec = place_.executor();
  const Count rows = place_.rows();

  PetscFunctionBegin;
  PetscCall(pass_->problem.multiply({std::exchange(product.x, product.y), nullptr, product.y}));
  if (pass_->left_out) SlantCall(pass_->left_out->remove(exec, place_.leaders(), rows, product.y));
  if (equilibrates)
    SlantCall(multiply_by_identity(exec, rows, {product.y, nullptr, product.y, 1, {inverse_sizes_.data()}}));
  SlantCall(multiply_by_identity(exec, rows, product));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Passes::Test(PetscInt iteration, PetscReal norm, KSPConvergedReason *reason) {
  Referee &referee = pass_->referee;

  PetscFunctionBegin;
  *reason = KSP_CONVERGED_ITERATING;
  if (iteration == 0) PetscFunctionReturn(PETSC_SUCCESS);
  norm *= unit_;
  PetscCall(referee.Step(norm));
  SlantCall(progress_.note(norm));
  // A pass may start far above |b|, where that is all rounding. And while CG's error falls, its residual may rise by
  // the root of the condition number.
  const Real rise = method_ == Method::Cg ? 1 / PETSC_SQRT_MACHINE_EPSILON : 1;
  const bool is_false_alarm =
      referee.verdict() == KSP_DIVERGED_DTOL && referee.has_default_test() && norm <= rise * progress_.first();
  const bool is_too_soon = is_of_tolerance(referee.verdict()) && norm > goal_;
  if (!(is_false_alarm || is_too_soon) || referee.iterations_left() <= 0) *reason = referee.verdict();
  is_exhausted_ =
      !*reason && referee.wants_convergence() && progress_.exhausts(pass_->attempt.choice.patience, pass_->tolerance);
  const bool has_relapsed =
      !*reason && pass_->ends_on_relapse && referee.wants_convergence() && progress_.is_relapse(norm);
  if (is_exhausted_ || has_relapsed) *reason = KSP_DIVERGED_BREAKDOWN;
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant::automatic
