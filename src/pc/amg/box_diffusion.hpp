// With a P that is constant on boxes, R A P overstates diffusion twice, but not convection or reaction. So the part
// that a link has both ways is halved: compare Braess, "Towards algebraic multigrid for elliptic problems of second
// order", Computing 55, 1995.
//
// That also doubles the correction of an error that has steps between boxes. Along strong links the smoother takes
// out the excess. Across weak ones it would grow with every level, until a second visit made the cycle indefinite. So a
// weak face keeps as much as makes the coarse stencil nearly isotropic, up to all that it has.
#pragma once

#include "distributed/matrix.hpp"
#include "distributed/shared_grid.hpp"
#include "pc/amg/spacing.hpp"

namespace slant::amg {

// With B for one visit to a level, two make 2 B - B A B, which is definite only while the eigenvalues of B A stay under
// two. So a level that may be visited twice has boxes only if each face has this share of its point's strongest link.
inline constexpr Real kSafeFace = 0.4;

// Collective. It keeps each row's sum, and the matrix's symmetry.
Bordered with_diffusion_reduced(const Executor &exec, Ranks &ranks, const Bordered &summed, GridShare boxes,
                                const Spacing &of_points, const Spacing &of_boxes);

} // namespace slant::amg
