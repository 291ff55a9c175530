// Turns block sizes and precisions into compile-time constants.
#pragma once

#include "core/types.hpp"

#include <type_traits>

namespace slant {

inline constexpr int kLargestTunedBlock = 8;
inline constexpr int kAnyBlock = 0;

// Calls body(std::integral_constant<int, B>), where B is `block` if it has tuned kernels and kAnyBlock otherwise.
template <int B = 1, class Body>
void with_block_size(int block, const Body &body) {
  if constexpr (B > kLargestTunedBlock) body(std::integral_constant<int, kAnyBlock>{});
  else if (block == B) body(std::integral_constant<int, B>{});
  else with_block_size<B + 1>(block, body);
}

// Calls body(Stored{}), with the type that values of this precision are stored as.
template <class Body>
void with_precision(Precision precision, const Body &body) {
  precision == Precision::Single ? body(SingleScalar{}) : body(Scalar{});
}

} // namespace slant
