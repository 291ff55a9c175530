// One pass of the automatic solver: a Krylov method solves A d = r from zero, while the referee counts its iterations
// and their pace is watched. All of it is collective on the leaders.
#pragma once

#include "ksp/auto/null_basis.hpp"
#include "ksp/auto/place.hpp"
#include "ksp/auto/referee.hpp"
#include "ksp/auto/soundness.hpp"
#include "ksp/auto/tactics.hpp"
#include "ksp/krylov.hpp"

namespace slant::automatic {

struct Problem {
  Multiplication multiply;
  const Analysis *matrix; // null if the operator is not its entries
  const Analysis *sized;  // that or the preconditioning matrix, or null
  bool is_linear;         // enough for a residual to confirm anything, which finite differences are not
  const NullBasis &null_space;
  bool is_guess_zero;
  Count restart;

  const Real *row_size() const { return sized ? sized->measures().size.data() : nullptr; }
};

struct Pass {
  const Problem &problem;
  const Attempt &attempt;
  Referee &referee;
  Scalar *r, *d;             // r is overwritten
  Norms norms;               // of r
  bool weighs;               // the referee then sees the weighted norm, as far as the method's own falls alike
  const NullBasis *left_out; // of every product, or null
  Real tolerance;
  bool aims_lower;      // than the referee asks, which has been satisfied too soon before
  bool ends_on_relapse; // as when rounding errors have led the residual out of the range
};

struct Ending {
  KSPConvergedReason reason;
  Failure failure; // in case it is one
};

class Passes {
public:
  explicit Passes(Place &place) : place_(place) {}

  PetscErrorCode Run(const Pass &pass, Ending *ending);
  bool is_running() const { return pass_ != nullptr; }
  // Within a monitor or a test: adds to x what d still lacks.
  PetscErrorCode Complete(Scalar *x) { return Krylov::Of(ksp_.get()).Complete(x); }

private:
  PetscErrorCode PrepareMethod();
  PetscErrorCode Equilibrate(ArraySystem *system);
  PetscErrorCode MultiplyAndAdjust(Product product, bool equilibrates);
  PetscErrorCode Test(PetscInt iteration, PetscReal norm, KSPConvergedReason *reason);

  Place &place_;
  Method method_ = Method::Auto;
  OwnedKsp ksp_;                         // of that method
  Buffer<Scalar> sizes_, inverse_sizes_; // made on demand

  // Of the pass under way.
  const Pass *pass_ = nullptr;
  Real unit_ = 1, goal_ = 0; // the method's norms are multiplied by the first; a verdict above the second is ignored
  Progress progress_;
  bool is_exhausted_ = false;
};

} // namespace slant::automatic
