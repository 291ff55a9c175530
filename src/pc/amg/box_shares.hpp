// Which rank owns which boxes. A box belongs to the rank of its first point, but for two things that save messages.
// Small shares are gathered into slabs. And where boxes span ranks anyway, the cuts between thick shares move to even
// coordinates, so that the next level's boxes do not.
#pragma once

#include "distributed/shared_grid.hpp"
#include "pc/amg/settings.hpp"

namespace slant::amg {

// Collective. The last two are for plan_gathering().
SharedGrid grid_of_boxes(const Context &context, const SharedGrid &fine, int block, bool is_revisited);

} // namespace slant::amg
