// Groups the live points around roots that are more than two strong links apart: Bell, Dalton and Olson, "Exposing
// fine-grained parallelism in algebraic multigrid methods", SIAM J. Sci. Comput. 34(4), 2012. A hash breaks ties, so
// the result does not depend on the order of execution. An aggregate may span ranks, and is made by that of its root.
#pragma once

#include "pc/amg/links.hpp"
#include "pc/amg/settings.hpp"

namespace slant::amg {

struct Aggregates {
  SharedPattern pattern; // of own points by aggregates, with one entry for each live point
  Numbering coarse;
  Count total; // on all ranks
};

// Collective, like the next. The links must be the same both ways. The last two are for plan_gathering().
Aggregates aggregate(const Context &context, const Links &links, const Halo &halo, int rows_each, bool is_revisited);

// Each point alone, live or not. It serves to gather a level without coarsening it.
Aggregates single_points(const Context &context, Index points, int rows_each);

} // namespace slant::amg
