// The two passes over vectors that an iteration of CG makes beside its product. Each computes its scalars from the
// sums of earlier kernels, so none needs the host.
#pragma once

#include "core/product.hpp"

namespace slant::cg {

// The sums of a residual r, with z = M^-1 r: r' z, and the squared norm of r or z.
enum ResidualSum { kRho = Dots::kUY, kSquaredNorm = Dots::kYY, kResidualSums };

// Whether the curvature p' A p shows that CG cannot go on. `earlier` is the one before, or null if signs mean nothing.
SLANT_HD inline bool is_unusable(const Scalar *curvature, const Scalar *earlier) {
  return is_zero(*curvature) || !is_finite(*curvature) ||
         (earlier && (real_part(*curvature) < 0) != (real_part(*earlier) < 0));
}

// alpha = rho / (p' A p). It is zero if there is no step, or an unusable one, so that x stays as it is.
struct StepLength {
  const Scalar *rho = nullptr, *curvature = nullptr, *earlier_curvature = nullptr;

  SLANT_HD Scalar value() const {
    return !rho || is_unusable(curvature, earlier_curvature) ? Scalar(0) : quotient(*rho, *curvature);
  }
};

// r -= alpha q, then the sums for z = jacobi r. With x, also x += alpha p.
struct ResidualPass {
  StepLength alpha;
  const Scalar *p, *q;
  Scalar *x, *r;
  Weights jacobi;
  bool measures_z, conjugates;
  SumsView sums;
};
void update_residual(const Executor &exec, Count n, const ResidualPass &pass);

// With x, x += alpha p. Then p = jacobi z + (rho / alpha's rho) p, or p = jacobi z if there is no step yet.
struct DirectionPass {
  StepLength alpha;
  const Scalar *rho, *z;
  Weights jacobi;
  Scalar *x, *p;
};
void update_direction(const Executor &exec, Count n, const DirectionPass &pass);

} // namespace slant::cg
