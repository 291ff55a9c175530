#include "ksp/bicgstab/passes.hpp"

#include "core/summing_loop.hpp"

namespace slant::bicgstab {

void start(const Executor &exec, Count n, const Vectors &vectors, bool keeps_shadow, SumsView sums) {
  run_pass<kStartSums>(
      exec, {n, Direction::Backward, sums}, SLANT_LAMBDA(SummingLoop<kStartSums> loop) {
        loop([=](Count i, Scalar *terms) {
          const Scalar r = vectors.r[i], shadow = keeps_shadow ? vectors.shadow[i] : r;
          vectors.p[i] = vectors.jacobi[i] * r;
          vectors.shadow[i] = shadow;
          terms[Dots::kUU] += squared_magnitude(r);
          terms[Dots::kWU] += conjugate(shadow) * r;
          terms[kSquaredShadow] += squared_magnitude(shadow);
        });
      });
}

// Both passes lie between products, which run forward.
void take_half_step(const Executor &exec, Count n, const Vectors &vectors, Projection projection) {
  const bool has_jacobi = !vectors.jacobi.is_identity();
  run_pass<1>(
      exec, {n, Direction::Backward, {}}, SLANT_LAMBDA(SummingLoop<1> loop) {
        const Scalar alpha = projection.alpha();
        loop([=](Count i, Scalar *) {
          const Scalar weight = vectors.jacobi[i], s = vectors.r[i] - alpha * load_early(vectors.v + i);
          vectors.r[i] = s;
          if (has_jacobi) vectors.s_hat[i] = weight * s;
        });
      });
}

void complete_step(const Executor &exec, Count n, const Vectors &vectors, Projection projection, Smoothing smoothing,
                   SumsView sums) {
  const bool has_hats = vectors.p_hat != vectors.p;
  run_pass<1>(
      exec, {n, Direction::Backward, sums}, SLANT_LAMBDA(SummingLoop<1> loop) {
        const Scalar alpha = projection.alpha(), omega = smoothing.omega();
        const Scalar beta =
            is_zero(alpha) || is_zero(omega) ? Scalar(0) : quotient(smoothing.rho(), projection.sigma() * omega);
        loop([=](Count i, Scalar *terms) {
          const Scalar weight = vectors.jacobi[i], s = vectors.r[i], p = vectors.p[i], x = vectors.x[i];
          const Scalar p_hat = has_hats ? load_early(vectors.p_hat + i) : p;
          const Scalar s_hat = has_hats ? load_early(vectors.s_hat + i) : weight * s;
          const Scalar r = s - omega * load_early(vectors.t + i), v = load_early(vectors.v + i);
          // In a null space x can overflow while r stays small. It then stays finite, and the norm tells.
          const Scalar next_x = x + alpha * p_hat + omega * s_hat;
          vectors.x[i] = is_finite(next_x) ? next_x : x;
          vectors.r[i] = r;
          vectors.p[i] = weight * (r - beta * omega * v) + beta * p;
          terms[0] += squared_magnitude(is_finite(next_x) ? r : next_x);
        });
      });
}

} // namespace slant::bicgstab
