// Smoothed aggregation: Vaněk, Mandel and Brezina, Computing 56, 1996. With T constant on aggregates, or made of modes,
//
//   P = (I - 4/3 F) T,
//
// where F is the matrix or its strong part, scaled to a spectral radius of one. R is the adjoint of P or, if the matrix
// has no symmetry, comes in the same way from its transpose: Sala and Tuminaro, "A new Petrov-Galerkin smoothed
// aggregation preconditioner for nonsymmetric linear systems", SIAM J. Sci. Comput. 31(1), 2008.
#pragma once

#include "pc/amg/coarsening.hpp"
#include "pc/amg/smoother.hpp"

namespace slant::amg {

// Collective. None if too many points would remain. `pivots` are those of the level's smoother.
Coarsened coarsen_by_aggregates(const Context &context, const LevelMatrix &matrix, const Guide &guide,
                                InversePivots pivots);

// Collective. The same level on one rank, for one that is small enough to be inverted.
Coarsened gather_level(const Context &context, const LevelMatrix &matrix);

} // namespace slant::amg
