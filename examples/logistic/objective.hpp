// Logistic regression of two classes, y_i = 1 or -1, with the costs C_i and the decision values z = X w:
//
//   f(w) = w.w / 2 + sum of C_i log(1 + exp(-y_i z_i))
//   g(w) = w - X^T u,    u_i = C_i y_i sigmoid(-y_i z_i)
//   H(w) = I + X^T D X,  D_ii = C_i sigmoid(z_i) sigmoid(-z_i)
//
// All functions are collective.
#pragma once

#include "design_matrix.hpp"

class Objective {
public:
  explicit Objective(const DesignMatrix &X) : X_(X) {}
  PetscErrorCode SetUp();

  // C_i y_i, for the caller to set.
  Vec signed_costs() const { return signed_costs_; }

  PetscErrorCode GetValue(Vec w, PetscReal *f);
  PetscErrorCode GetGradient(Vec w, Vec g);

  // The next two use the Hessian at this w, whatever is evaluated in between.
  PetscErrorCode UpdateHessian(Vec w);
  PetscErrorCode MultiplyHessian(Vec p, Vec product);
  PetscErrorCode Precondition(Vec r, Vec result);

private:
  PetscErrorCode MoveTo(Vec w);

  const DesignMatrix &X_;
  OwnedVec point_, preconditioner_;                          // of features
  OwnedVec decisions_, signed_costs_, curvatures_, scratch_; // of examples; the first is X point_
  PetscInt own_examples_ = 0;
};
