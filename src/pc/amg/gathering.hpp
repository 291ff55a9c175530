// Which ranks own the points of a coarse level. Messages about a few rows cost more than the work on those, so small
// shares are gathered on fewer ranks.
#pragma once

#include "distributed/numbering.hpp"
#include "pc/amg/settings.hpp"

namespace slant::amg {

struct Gathering {
  std::vector<Address> first; // for each rank, where the first of the points that it made goes; the others follow
  Index owned;                // by this rank
  Count total;
  bool moves_points;
};

// Collective. This rank has made so many points, with so many rows each. A level that is small enough to be inverted
// ends up on one rank. So does one that a cycle visits twice, as soon as it is too small for two gathered shares.
Gathering plan_gathering(const Context &context, Index points, int rows_each, bool is_revisited);

} // namespace slant::amg
