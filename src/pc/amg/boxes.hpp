// Coarsening by boxes of two points a side, on which P is constant. It needs no sparse product and no indices, and the
// coarse matrix is a stencil again. R A P overstates diffusion twice, but not convection or reaction, so the part that
// a link has both ways is halved: compare Braess, "Towards algebraic multigrid for elliptic problems of second order",
// Computing 55, 1995.
#pragma once

#include "pc/amg/coarsening.hpp"
#include "pc/amg/settings.hpp"

namespace slant::amg {

// Collective. None unless the live points form a stencil on this grid, with no link that repels, with no point that its
// links outweigh, and with strong links along all edges of each box.
Coarsened coarsen_by_boxes(const Context &context, const LevelMatrix &matrix, const SharedGrid &grid);

} // namespace slant::amg
