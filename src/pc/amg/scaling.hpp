// Aggregates assume that a matrix nearly annihilates the constants. A diagonal scaling hides that, and is undone here.
#pragma once

#include "pc/amg/modes.hpp"

#include <optional>

namespace slant::amg {

// The hierarchy is made for diag(left) A diag(right). An empty factor is the identity.
struct Scaling {
  Buffer<Scalar> left, right;

  bool is_identity() const { return left.size() == 0 && right.size() == 0; }
};

// Whether a single mode can become the constant one by a scaling, which it can unless it has zeros.
bool is_a_scale(const Executor &exec, const Modes &modes);

// For a matrix without blocks, and its mode if it has one that is a scale.
Scaling find_scaling(const Executor &exec, const Csr &matrix, const Buffer<Scalar> &mode);

Buffer<Scalar> scaled_values(const Executor &exec, const Csr &matrix, const Scaling &scaling);

// The first row with an entry that is infinite or not a number.
std::optional<Index> first_row_not_finite(const Executor &exec, const Csr &matrix);

} // namespace slant::amg
