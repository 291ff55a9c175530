#include "ksp/auto/referee.hpp"

namespace slant::automatic {
namespace {

struct Message {
  bool is_last;
  Outcome outcome; // of a step, only the norm
};

} // namespace

PetscErrorCode Referee::Begin(PetscReal norm) {
  if (!has_begun_) return Step(norm);
  ksp_->reason = KSP_CONVERGED_ITERATING;
  return PETSC_SUCCESS;
}

PetscErrorCode Referee::Step(PetscReal norm) {
  Message message{false, {KSP_CONVERGED_ITERATING, norm}};

  PetscFunctionBegin;
  if (group_->gathers()) PetscCall(group_->Broadcast(&message));
  PetscCall(Judge(norm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Referee::End(Outcome *outcome) {
  Message message{true, *outcome};

  PetscFunctionBegin;
  while (group_->gathers()) {
    PetscCall(group_->Broadcast(&message));
    if (message.is_last) break;
    PetscCall(Judge(message.outcome.norm));
  }
  *outcome = message.outcome;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Referee::Judge(PetscReal norm) {
  PetscFunctionBegin;
  ksp_->its = std::exchange(has_begun_, true) ? ksp_->its + 1 : 0;
  ksp_->rnorm = norm;
  ksp_->reason = KSP_CONVERGED_ITERATING;
  has_failed_ = true;
  PetscCall(KSPLogResidualHistory(ksp_, norm));
  PetscCall(KSPLogErrorHistory(ksp_));
  PetscCall(KSPMonitor(ksp_, ksp_->its, norm));
  PetscCall(ksp_->converged(ksp_, ksp_->its, norm, &ksp_->reason, ksp_->cnvP));
  has_failed_ = false;
  if (!ksp_->reason && ksp_->its >= ksp_->max_it) ksp_->reason = KSP_DIVERGED_ITS;
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant::automatic
