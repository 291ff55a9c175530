// The passes over vectors that BiCGStab makes beside its products. Each computes its scalars from the sums of earlier
// kernels, so none needs the host.
#pragma once

#include "core/product.hpp"

namespace slant::bicgstab {

// The square root of the machine's epsilon.
inline constexpr Real kHalfTheDigits = sizeof(Real) == 8 ? 0x1p-26 : 0x1p-12;

// The dots of t = A s with u = s and w = shadow. They give omega and, before r = s - omega t exists, shadow' r.
struct Smoothing {
  const Scalar *dots;

  SLANT_HD Real norm_of_s() const { return std::sqrt(real_part(dots[Dots::kUU])); }
  // It minimises the norm of r, unless that leaves it near zero, which would end the recurrence. The factor 0.7 is from
  // Sleijpen and van der Vorst, Numer. Algorithms 10, 1995.
  SLANT_HD Scalar omega() const {
    const Real squared_t = real_part(dots[Dots::kYY]), norm_of_t = std::sqrt(squared_t);
    if (squared_t == 0) return 0;
    if (magnitude(dots[Dots::kUY]) <= kHalfTheDigits * norm_of_s() * norm_of_t)
      return Real(0.7) * norm_of_s() / norm_of_t;
    return quotient(conjugate(dots[Dots::kUY]), squared_t);
  }
  SLANT_HD Scalar rho() const { return dots[Dots::kWU] - omega() * dots[Dots::kWY]; }
};

// The step along p.
struct Projection {
  Smoothing earlier;
  const Scalar *dots; // of v = A p with u = shadow

  SLANT_HD Scalar sigma() const { return dots[Dots::kUY]; }
  // Zero at a breakdown, where the step would not be finite or would drown half of the residual's digits.
  SLANT_HD Scalar alpha() const {
    const Scalar step = quotient(earlier.rho(), sigma());
    const Real change = magnitude(step) * std::sqrt(real_part(dots[Dots::kYY]));
    return kHalfTheDigits * change <= earlier.norm_of_s() ? step : Scalar(0);
  }
};

// With Jacobi on the right, `p` holds M^-1 p. Otherwise `jacobi` is the identity.
struct Vectors {
  Scalar *x, *r; // r also holds s
  Scalar *p, *shadow;
  const Scalar *v, *t;
  Scalar *p_hat, *s_hat; // what A is applied to; they may be p and r
  Weights jacobi;
};

// p = r, and shadow = r unless it is kept. The sums are Smoothing's for s = r and t = 0, with the squared norm of the
// shadow after them.
inline constexpr int kSquaredShadow = Dots::kAll, kStartSums = Dots::kAll + 1;
void start(const Executor &exec, Count n, const Vectors &vectors, bool keeps_shadow, SumsView sums);

// s = r - alpha v, and with Jacobi s_hat = M^-1 s.
void take_half_step(const Executor &exec, Count n, const Vectors &vectors, Projection projection);

// x += alpha p_hat + omega s_hat, r = s - omega t, p = r + beta (p - omega v), and the squared norm of r.
void complete_step(const Executor &exec, Count n, const Vectors &vectors, Projection projection, Smoothing smoothing,
                   SumsView sums);

} // namespace slant::bicgstab
