// Inverts the diagonal blocks of a matrix.
#pragma once

#include "core/executor.hpp"
#include "sparse/csr.hpp"

#include <optional>

namespace slant {

// The pivot of a point is its diagonal block, plus shift on the diagonal, over omega.
struct PivotRule {
  Scalar shift = 0;
  Real omega = 1;
  const Real *growth = nullptr; // by row: added to the diagonal entry's magnitude
};

// Stores the inverse pivot of point i, by columns, as block place[i] of `inverses`. Returns the first row whose pivot
// is zero, missing, singular or not finite.
std::optional<Index> invert_pivots(const Executor &exec, const Csr &matrix, int block, PivotRule rule,
                                   const Index *place, Scalar *inverses);

} // namespace slant
