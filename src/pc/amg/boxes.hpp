// Coarsening by boxes of two points a side, on which P is constant. It needs no sparse product and no indices, and the
// coarse matrix is a stencil again.
#pragma once

#include "pc/amg/coarsening.hpp"
#include "pc/amg/settings.hpp"

namespace slant::amg {

// Collective. None unless the live points form a stencil on the guide's grid, with no link that repels, with no point
// that its links outweigh, and with strong links along all edges of each box. A level that is revisited needs kSafeFace
// too.
Coarsened coarsen_by_boxes(const Context &context, const LevelMatrix &matrix, const Guide &guide);

} // namespace slant::amg
