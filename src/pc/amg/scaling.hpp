// Aggregates assume that a matrix nearly annihilates the constants. A diagonal scaling hides that, and is undone here.
#pragma once

#include "core/buffer.hpp"
#include "sparse/csr.hpp"

#include <optional>

namespace slant::amg {

// The hierarchy is made for diag(left) A diag(right).
struct Scaling {
  Buffer<Scalar> left, right;
};

// For a matrix without blocks. None if it is best left alone.
std::optional<Scaling> find_scaling(const Executor &exec, const Csr &matrix);

Buffer<Scalar> scaled_values(const Executor &exec, const Csr &matrix, const Scaling &scaling);

// The first row with an entry that is infinite or not a number.
std::optional<Index> first_row_not_finite(const Executor &exec, const Csr &matrix);

} // namespace slant::amg
