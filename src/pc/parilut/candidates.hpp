// The first half of a step: new values for the entries of the factors, and the best new entries from A - LU.
#pragma once

#include "pc/parilut/fill_restriction.hpp"
#include "pc/parilut/rank.hpp"
#include "pc/parilut/split.hpp"

namespace slant {

// Includes the `budget` best entries, and at most about half as many again.
OwnedSplit find_candidates(const Executor &exec, const Csr &matrix, const Split &factors,
                           const FillRestrictions &restrictions, Tally budget);

// For factors with the values of exact elimination: what their pattern leaves out of A - LU, over what the best pattern
// within the budget would, both in the Frobenius norm and on a sample of rows. It is near one while the pattern serves.
Real regret(const Executor &exec, const Csr &matrix, const Split &factors, const FillRestrictions &restrictions,
            Tally budget);

// |A - LU| / |A| in the Frobenius norm, without the fill that dense rows would make.
Real relative_residual(const Executor &exec, const Csr &matrix, const Split &factors,
                       const FillRestrictions &restrictions);

} // namespace slant
