// Aggregates assume that a matrix nearly annihilates the constants. A diagonal scaling hides that, and is undone here.
#pragma once

#include "core/product.hpp"
#include "pc/amg/modes.hpp"

#include <optional>

namespace slant::amg {

// The hierarchy is made for diag(left) A diag(right). A missing factor is the identity. They cover the ghosts too.
struct Scaling {
  std::optional<Buffer<Scalar>> left, right;

  bool is_identity() const { return !left && !right; }
  static Weights weights(const std::optional<Buffer<Scalar>> &factor) { return {factor ? factor->data() : nullptr}; }
  Count bytes() const { return (left ? left->bytes() : 0) + (right ? right->bytes() : 0); }
};

// Collective, like the next. Whether a single mode can become the constant one by a scaling, which it can unless it has
// zeros.
bool is_a_scale(const Context &context, const Modes &modes);

// For the own rows of a bordered matrix without blocks, and its mode if it has one that is a scale.
Scaling find_scaling(const Context &context, const Csr &matrix, const Halo &halo,
                     const std::optional<Buffer<Scalar>> &mode);

Buffer<Scalar> scaled_values(const Executor &exec, const Csr &matrix, const Scaling &scaling);

} // namespace slant::amg
