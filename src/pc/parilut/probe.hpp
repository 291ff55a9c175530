// Measures how well factors precondition their matrix. A small residual A - LU does not show that, since the
// triangular solves may be unstable.
#pragma once

#include "pc/parilut/scaled_matrix.hpp"
#include "pc/sweep/triangles.hpp"

namespace slant {

// The share of a random residual of the scaled matrix that `steps` of right-preconditioned GMRES leave; at most one.
Real probe(const Executor &exec, const ScaledMatrix &scaled, const Ordering &ordering, Triangles &triangles, int steps);

// |M^-1 A v| / |v| in the maximum norm, for a random v. The error of a solution can exceed its preconditioned residual
// by about as much.
Real amplification(const Executor &exec, const ScaledMatrix &scaled, const Ordering &ordering, Triangles &triangles);

} // namespace slant
