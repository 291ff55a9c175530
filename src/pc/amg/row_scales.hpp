// Finite-volume codes often divide each row by its diagonal, or by its cell's volume. The restrictor must know those
// factors, and they can be read from the matrix: if diag(r) A is symmetric, then r_i / r_j = a_ji / a_ij along any
// link.
#pragma once

#include "core/buffer.hpp"
#include "sparse/csr.hpp"

namespace slant::amg {

// The positive r that makes a matrix without blocks far more symmetric. Empty if it needs none, or has none.
Buffer<Scalar> symmetrising_row_scales(const Executor &exec, const Csr &matrix);

} // namespace slant::amg
