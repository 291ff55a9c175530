// What the setup needs to know of a matrix before it begins.
#pragma once

#include "core/executor.hpp"
#include "sparse/csr.hpp"

namespace slant::amg {

// Whether any row's sum is so.
struct RowSums {
  int is_not_finite, is_not_zero; // the second by more than rounding
};

// In one pass. It waits.
RowSums check_row_sums(const Executor &exec, const Csr &matrix);

} // namespace slant::amg
