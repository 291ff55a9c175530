// The order of a factorization, where the user leaves it open. Shallow solves must not cost many iterations.
#pragma once

#include "pc/sweep/ordering.hpp"

namespace slant {

// The matrix's own order converges best, and one core or a small matrix can afford it.
Index domain_size_for(const Executor &exec, const Csr &matrix);

// Colours, unless factors in the matrix's own order reach far, which coloured domains would cut short: where the rows
// follow a flow, so that one triangle outweighs the other, or where little fill arises, as along chains.
Stages stages_for(const Executor &exec, const Csr &matrix);

} // namespace slant
