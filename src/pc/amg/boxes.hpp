// Coarsening by boxes of two points a side, on which P is constant. It needs no sparse product and no indices, and the
// coarse matrix is a stencil again. R A P overstates diffusion twice, but not convection or reaction, so the part that
// a link has both ways is halved: compare Braess, "Towards algebraic multigrid for elliptic problems of second order",
// Computing 55, 1995.
#pragma once

#include "pc/amg/coarsening.hpp"
#include "pc/amg/settings.hpp"

namespace slant::amg {

// Collective. The grid of this rank's points, if every rank seems to have one: a brick, or a slab of one natural order.
std::optional<Grid> find_grid(const Context &context, const Csr &own_rows);

// Collective. None unless the live points form a stencil on this grid, with no link that repels, with no point that its
// links outweigh, and with strong links along all edges of each box. A box never spans ranks, so there are none either
// if shares are thin, or should be gathered.
Coarsened coarsen_by_boxes(const Context &context, const LevelMatrix &matrix, Grid grid);

} // namespace slant::amg
