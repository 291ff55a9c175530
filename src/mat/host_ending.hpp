// The fused ending of a product on the host. A kernel stores product.unfused() row by row, and this follows it through
// the rows while they are in the cache.
#pragma once

#include "core/product.hpp"

namespace slant::host {

// Kernels call this for a few rows at a time, which then stay in the cache from one vector to the next.
template <class Body>
void for_each_vector(const Product &product, const Body &body) {
  int v = 0;
  do body(product.of_vectors(v));
  while (++v < product.vectors.count);
}

class Ending {
public:
  explicit Ending(const Product &product) : product_(product), is_fused_(product.is_fused()) {}

  // The rows before `end` are stored.
  void reach(Count end) {
    if (is_fused_ && end - done_ >= kStride) finish_rows(end);
  }
  // All are.
  void complete(Count rows);

private:
  static constexpr Count kStride = 512;

  void finish_rows(Count end);

  Product product_;
  bool is_fused_;
  Count done_ = 0;
  Scalar sums_[Dots::kAll] = {};
};

} // namespace slant::host
