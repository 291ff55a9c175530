// Products with the short rows of a CSR matrix. A long row counts as empty.
#pragma once

#include "core/product.hpp"
#include "sparse/csr.hpp"

namespace slant {

namespace host {
void multiply(const ShortRows &matrix, const Product &product);
}
namespace device {
void multiply(const ShortRows &matrix, const Product &product);
}

} // namespace slant
