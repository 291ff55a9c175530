// Products with the sliced format. They write every row, and count a long one as empty.
#pragma once

#include "core/dispatch.hpp"
#include "mat/sliced/format.hpp"

namespace slant {

// Calls body(std::integral_constant<int, block>, Stored{}).
template <class Body>
void with_sliced_types(const SlicedView &matrix, const Body &body) {
  with_block_size(matrix.block, [&](auto b) {
    if constexpr (b != kAnyBlock && b <= kLargestSlicedBlock)
      with_precision(matrix.precision, [&](auto stored) { body(b, stored); });
  });
}

namespace host {
void multiply(const SlicedView &matrix, const Product &product);
}
namespace device {
void multiply(const SlicedView &matrix, const Product &product);
}

} // namespace slant
