// The product of two sparse matrices: first its pattern, and then, as often as they change, its values. Each sum has a
// fixed order, so results repeat bit for bit.
#pragma once

#include "sparse/block_csr.hpp"

#include <limits>
#include <optional>

namespace slant {

struct ProductLimits {
  static constexpr CsrIndex kNone = std::numeric_limits<CsrIndex>::max();

  CsrIndex left_row = kNone; // a longer row of the left factor counts as empty
  CsrIndex row = kNone;
  Count entries = std::numeric_limits<Count>::max();
};

// None if it would exceed the limit for a row or for all entries. It throws if CsrIndex cannot number the entries.
std::optional<Pattern> product_pattern(const Executor &exec, const Csr &left, const Csr &right,
                                       const ProductLimits &limits = {});

// The blocks of left times right that lie in `pattern`. No side of a block may exceed kLargestTunedBlock.
OwnedBlockCsr product_on(const Executor &exec, SharedPattern pattern, const BlockCsr &left, const BlockCsr &right);

// The GPU's method, which needs no table and runs on either executor.
namespace merging {
std::optional<Pattern> product_pattern(const Executor &exec, const Csr &left, const Csr &right,
                                       const ProductLimits &limits);
void multiply(const Executor &exec, const BlockCsr &left, const BlockCsr &right, OwnedBlockCsr &product);
} // namespace merging

// The host's, with one table as long as a row: Gustavson, "Two fast algorithms for sparse matrices: multiplication and
// permuted transposition", ACM Trans. Math. Softw. 4(3), 1978.
namespace gustavson {
std::optional<Pattern> product_pattern(const Csr &left, const Csr &right, const ProductLimits &limits);
void multiply(const BlockCsr &left, const BlockCsr &right, OwnedBlockCsr &product);
} // namespace gustavson

} // namespace slant
