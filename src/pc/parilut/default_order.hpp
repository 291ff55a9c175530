// The order of a factorization, where the user leaves it open. Shallow solves must not cost many iterations.
#pragma once

#include "pc/sweep/ordering.hpp"

namespace slant {

// The matrix's own order converges best, and one core or a small matrix can afford it.
Index domain_size_for(const Executor &exec, const Csr &matrix);

// Colours, unless one triangle outweighs the other. Then the rows follow a flow, and factors in their order carry it
// across the whole grid at once.
Stages stages_for(const Executor &exec, const Csr &matrix);

} // namespace slant
