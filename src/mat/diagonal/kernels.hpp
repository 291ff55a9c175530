// Products with the packed format. host.cpp and device.cu each implement all of them.
#pragma once

#include "core/executor.hpp"
#include "mat/diagonal/format.hpp"

namespace slant {

// `multiply` writes every row that its first view holds; a remainder beside it may be empty. The product may be fused
// only if one pass finishes every row.
namespace host {
void multiply(const DiagonalsView &matrix, const RemainderView &remainder, const Product &product);
void multiply(const RemainderView &matrix, const Product &product);
} // namespace host

namespace device {
// Such a matrix does not fill a GPU, and is multiplied in one launch. Its remainder must list every row.
inline bool has_few_rows(Index rows) { return rows < 1 << 18; }

void multiply(const DiagonalsView &matrix, const RemainderView &remainder, const Product &product);
void multiply(const RemainderView &matrix, const Product &product);
} // namespace device

} // namespace slant
