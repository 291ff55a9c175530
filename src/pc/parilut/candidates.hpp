// The first half of a step: new values for the entries of the factors, and the best new entries from A - LU.
#pragma once

#include "pc/parilut/fill_restriction.hpp"
#include "pc/parilut/rank.hpp"
#include "pc/parilut/split.hpp"

namespace slant {

// Includes the `budget` best entries, and at most about half as many again.
OwnedSplit find_candidates(const Executor &exec, const Csr &matrix, const Split &factors,
                           const FillRestrictions &restrictions, Tally budget);

// |A - LU| / |A| in the Frobenius norm, without the fill that dense rows would make.
Real relative_residual(const Executor &exec, const Csr &matrix, const Split &factors,
                       const FillRestrictions &restrictions);

} // namespace slant
