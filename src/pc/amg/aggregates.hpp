// Groups the live points around roots that are more than two strong links apart: Bell, Dalton and Olson, "Exposing
// fine-grained parallelism in algebraic multigrid methods", SIAM J. Sci. Comput. 34(4), 2012. A hash breaks ties, so
// the result does not depend on the order of execution.
#pragma once

#include "pc/amg/links.hpp"

namespace slant::amg {

// The pattern of points by aggregates, with one entry for each live point. The links must be the same both ways.
Pattern aggregate(const Executor &exec, const Links &links, Real strength);

} // namespace slant::amg
