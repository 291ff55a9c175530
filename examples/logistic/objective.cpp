#include "objective.hpp"

#include "loop.hpp"
#include "loss.hpp"

namespace {

// The preconditioner is (1 - a) I + a diag(H), as in LIBLINEAR. The diagonal alone can do worse than the identity.
constexpr PetscReal kShareOfDiagonal = 0.01;

} // namespace

PetscErrorCode Objective::SetUp() {
  PetscFunctionBeginUser;
  for (OwnedVec *w : {&point_, &preconditioner_}) PetscCall(X_.CreateFeatureVector(w->address()));
  for (OwnedVec *z : {&decisions_, &signed_costs_, &curvatures_, &scratch_})
    PetscCall(X_.CreateExampleVector(z->address()));
  PetscCall(VecZeroEntries(point_));
  PetscCall(VecZeroEntries(decisions_));
  PetscCall(VecGetLocalSize(decisions_, &own_examples_));
  PetscFunctionReturn(kSuccess);
}

// TAO asks for f, g and H at one point in turn, in different vectors. One product serves all three.
PetscErrorCode Objective::MoveTo(Vec w) {
  PetscReal distance;

  PetscFunctionBeginUser;
  PetscCall(VecAXPY(point_, -1, w));
  PetscCall(VecNorm(point_, NORM_1, &distance));
  PetscCall(VecCopy(w, point_));
  if (distance != 0) PetscCall(X_.Multiply(w, decisions_));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Objective::GetValue(Vec w, PetscReal *f) {
  const auto find_loss = LOOP_BODY(PetscInt i, const PetscScalar *z, const PetscScalar *cost, PetscScalar *loss) {
    loss[i] = std::fabs(cost[i]) * LogisticLoss(cost[i] > 0 ? z[i] : -z[i]);
  };
  PetscReal total_loss, square;

  PetscFunctionBeginUser;
  PetscCall(MoveTo(w));
  PetscCall(ForEach(own_examples_, find_loss, Read{decisions_}, Read{signed_costs_}, Write{scratch_}));
  PetscCall(VecSum(scratch_, &total_loss));
  PetscCall(VecDot(w, w, &square));
  *f = square / 2 + total_loss;
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Objective::GetGradient(Vec w, Vec g) {
  const auto find_slope = LOOP_BODY(PetscInt i, const PetscScalar *z, const PetscScalar *cost, PetscScalar *u) {
    u[i] = cost[i] * Sigmoid(cost[i] > 0 ? -z[i] : z[i]);
  };

  PetscFunctionBeginUser;
  PetscCall(MoveTo(w));
  PetscCall(ForEach(own_examples_, find_slope, Read{decisions_}, Read{signed_costs_}, Write{scratch_}));
  PetscCall(X_.MultiplyTransposed(scratch_, g));
  PetscCall(VecAYPX(g, -1, w));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Objective::UpdateHessian(Vec w) {
  const auto find_curvature = LOOP_BODY(PetscInt i, const PetscScalar *z, const PetscScalar *cost, PetscScalar *d) {
    const PetscScalar lesser = Sigmoid(-std::fabs(z[i]));
    d[i] = std::fabs(cost[i]) * lesser * (1 - lesser);
  };
  const auto invert = LOOP_BODY(PetscInt j, PetscScalar * m) { m[j] = 1 / (1 + kShareOfDiagonal * m[j]); };
  PetscInt own_features;

  PetscFunctionBeginUser;
  PetscCall(MoveTo(w));
  PetscCall(ForEach(own_examples_, find_curvature, Read{decisions_}, Read{signed_costs_}, Write{curvatures_}));
  PetscCall(X_.GetGramDiagonal(curvatures_, preconditioner_));
  PetscCall(VecGetLocalSize(w, &own_features));
  PetscCall(ForEach(own_features, invert, Update{preconditioner_}));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Objective::MultiplyHessian(Vec p, Vec product) {
  PetscFunctionBeginUser;
  PetscCall(X_.Multiply(p, scratch_));
  PetscCall(VecPointwiseMult(scratch_, scratch_, curvatures_));
  PetscCall(X_.MultiplyTransposed(scratch_, product));
  PetscCall(VecAXPY(product, 1, p));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Objective::Precondition(Vec r, Vec result) { return VecPointwiseMult(result, preconditioner_, r); }
