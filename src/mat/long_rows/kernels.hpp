// Products with long rows. They are cut into chunks, so that the whole GPU works on them.
#pragma once

#include "core/product.hpp"
#include "sparse/csr.hpp"

namespace slant {

inline constexpr int kChunkEntries = 512;

struct Chunk {
  Index row;
  Index first_of_row, chunks_of_row;
  Span entries;    // in the copy
  CsrIndex source; // where they begin in the matrix
};

struct LongRowsView {
  Count count;
  const Chunk *chunks;
  const Index *columns;
  const Scalar *values;
  // For the GPU: kGroupVectors sums for each chunk, and a count of finished chunks, which is zero between products.
  Scalar *partial_sums;
  unsigned *tickets;
};

// y += scale A x. It must follow the product with the short rows at once, since on the GPU it overlaps with that.
namespace host {
void add_product(const LongRowsView &matrix, const Product &product);
}
namespace device {
void add_product(const LongRowsView &matrix, const Product &product);
}

} // namespace slant
