// Whether Gauss-Seidel's sweeps are safe for a matrix.
#pragma once

#include "pc/sweep/triangles.hpp"

namespace slant {

// Whether every diagonal entry is as large as the rest of its row and, unless null, outside[row], but for rounding.
bool is_diagonally_dominant(const Executor &exec, const Csr &matrix, const Real *outside);

// |M^-1 A v| / |D^-1 A v| in the maximum norm, for a random v. Dividing by Jacobi's result cancels the scale of the
// rows and columns. It is near one for stable sweeps, and grows exponentially with the length of unstable ones.
Real amplification(const Executor &exec, const Csr &matrix, Triangles &triangles);

} // namespace slant
