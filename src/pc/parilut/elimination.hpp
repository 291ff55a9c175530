// Computes the values of factors whose pattern is given.
#pragma once

#include "pc/parilut/split.hpp"

#include <optional>

namespace slant {

// The triangles of the matrix, with the lower one divided by the diagonal.
OwnedSplit initial_factors(const Executor &exec, const Split &matrix);

// Computes every entry from the old values of the others, all at once. Returns the largest change.
Real iterate_fixed_point(const Executor &exec, const Csr &matrix, OwnedSplit &factors);

// Computes the incomplete factorization on this pattern, which is the fixed point. In `order`, each row must
// follow those that its part of L refers to; null stands for their own order.
void eliminate_exactly(const Executor &exec, const Csr &matrix, OwnedSplit &factors, const CsrIndex *order);

// The first whose pivot is of no use, or that holds a value that is not finite.
std::optional<Index> first_failed_row(const Executor &exec, const Split &factors);

} // namespace slant
