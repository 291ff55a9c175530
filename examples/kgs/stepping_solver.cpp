#include "stepping_solver.hpp"

#include "driver.hpp"
#include "solver.hpp"

#include <algorithm>

PetscErrorCode SteppingSolver::Create(const char *unknown, const char *prefix, Mat A, PetscInt history,
                                      PetscReal tolerance) {
  PetscBool is_direct;

  PetscFunctionBeginUser;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp_.address()));
  PetscCall(KSPSetOptionsPrefix(ksp_, prefix));
  PetscCall(KSPSetOperators(ksp_, A, A));
  PetscCall(KSPSetTolerances(ksp_, tolerance, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
  PetscCall(KSPSetReusePreconditioner(ksp_, PETSC_TRUE));
  PetscCall(KSPSetFromOptions(ksp_));
  PetscCall(PreferTrueResidual(ksp_));
  PetscCall(PetscObjectTypeCompare(reinterpret_cast<PetscObject>(ksp()), KSPPREONLY, &is_direct));
  if (is_direct) PetscCall(KSPSetReusePreconditioner(ksp_, PETSC_FALSE)); // old factors would solve another system
  PetscCall(KSPSetUp(ksp_));
  PetscCall(KSPSetUpOnBlocks(ksp_));

  unknown_ = unknown;
  history_ = is_direct ? 0 : history;
  solutions_.resize(history_ + 1);
  for (OwnedVec &solution : solutions_) PetscCall(MatCreateVecs(A, solution.address(), nullptr));
  PetscCall(MatCreateVecs(A, nullptr, residual_.address()));
  PetscFunctionReturn(kSuccess);
}

// Makes the known_-th backward difference vanish, so the weights are binomial coefficients of alternating sign.
PetscErrorCode SteppingSolver::Extrapolate() {
  std::vector<Vec> earlier(solutions_.begin() + 1, solutions_.begin() + 1 + known_);
  std::vector<PetscScalar> weights;
  PetscReal weight = -1;

  PetscFunctionBeginUser;
  for (PetscInt age = 1; age <= known_; ++age) {
    weight = -weight * PetscReal(known_ + 1 - age) / PetscReal(age);
    weights.emplace_back(weight);
  }
  PetscCall(VecZeroEntries(solutions_.front()));
  PetscCall(VecMAXPY(solutions_.front(), known_, weights.data(), earlier.data()));
  PetscFunctionReturn(kSuccess);
}

// A solver can claim a convergence that is false: under an unstable preconditioner, such as scalar SOR on psi's real
// form, or as preonly with an inexact one. The margin allows for methods that test a preconditioned norm.
PetscErrorCode SteppingSolver::Verify(const char *subject, Vec b, Vec x) {
  constexpr PetscReal kMargin = 1000;
  Mat A;
  PetscReal relative, absolute, norm, residual;

  PetscFunctionBeginUser;
  PetscCall(KSPGetOperators(ksp_, &A, nullptr));
  PetscCall(KSPGetTolerances(ksp_, &relative, &absolute, nullptr, nullptr));
  PetscCall(MatResidual(A, b, x, residual_));
  PetscCall(VecNorm(residual_, NORM_2, &residual));
  PetscCall(VecNorm(b, NORM_2, &norm));
  PetscCheck(residual <= std::max({kMargin * relative * norm, kMargin * absolute, PETSC_SQRT_MACHINE_EPSILON * norm}),
             PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED, "%s missed its tolerance: the true relative residual is %.1e",
             subject, double(residual / norm));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode SteppingSolver::Solve(PetscInt step, Vec b, Vec *x) {
  const std::string subject = "step " + std::to_string(step) + ": the solve for " + unknown_;

  PetscFunctionBeginUser;
  std::rotate(solutions_.begin(), solutions_.end() - 1, solutions_.end());
  if (known_ > 0) PetscCall(Extrapolate());
  PetscCall(KSPSetInitialGuessNonzero(ksp_, PetscBool(known_ > 0)));
  *x = solutions_.front();
  PetscCall(SolveOrFail(ksp_, b, *x, subject.c_str(), &work_.iterations));
  PetscCall(Verify(subject.c_str(), b, *x));
  ++work_.solves;
  known_ = std::min(known_ + 1, history_);
  PetscFunctionReturn(kSuccess);
}
