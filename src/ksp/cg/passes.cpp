#include "ksp/cg/passes.hpp"

#include "core/summing_loop.hpp"

namespace slant::cg {

// It follows the product, which runs forward.
void update_residual(const Executor &exec, Count n, const ResidualPass &pass) {
  run_pass<kResidualSums>(
      exec, {n, Direction::Backward, pass.sums}, SLANT_LAMBDA(SummingLoop<kResidualSums> loop) {
        const Scalar alpha = pass.alpha.value();
        loop([=](Count i, Scalar *terms) {
          const Scalar weight = pass.jacobi[i];
          Scalar r = pass.r[i];
          if (!is_zero(alpha)) {
            r -= alpha * load_early(pass.q + i);
            if (pass.x) pass.x[i] += alpha * load_early(pass.p + i);
            pass.r[i] = r;
          }
          const Scalar z = weight * r;
          terms[kRho] += (pass.conjugates ? conjugate(r) : r) * z;
          terms[kSquaredNorm] += squared_magnitude(pass.measures_z ? z : r);
        });
      });
}

void update_direction(const Executor &exec, Count n, const DirectionPass &pass) {
  run_pass<1>(
      exec, {n, Direction::Forward, {}}, SLANT_LAMBDA(SummingLoop<1> loop) {
        const Scalar alpha = pass.alpha.value(),
                     beta = pass.alpha.rho ? quotient(*pass.rho, *pass.alpha.rho) : Scalar(0);
        const bool moves_x = pass.x && !is_zero(alpha);
        loop([=](Count i, Scalar *) {
          const Scalar z = pass.jacobi[i] * load_early(pass.z + i), p = pass.alpha.rho ? pass.p[i] : Scalar(0);
          if (moves_x) pass.x[i] += alpha * p;
          pass.p[i] = z + beta * p;
        });
      });
}

} // namespace slant::cg
