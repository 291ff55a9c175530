// Finite-volume codes often divide each row by its diagonal, or by its cell's volume. The restrictor must know those
// factors, and they can be read from the matrix: if diag(r) A is symmetric, then r_i / r_j = a_ji / a_ij along any
// link.
#pragma once

#include "distributed/halo.hpp"
#include "pc/amg/settings.hpp"

#include <optional>

namespace slant::amg {

// Collective, for the own rows of a bordered matrix without blocks. The positive r, for ghosts too, that makes it far
// more symmetric; none if it needs none, or has none.
std::optional<Buffer<Scalar>> symmetrising_row_scales(const Context &context, const Csr &matrix, const Halo &halo);

} // namespace slant::amg
