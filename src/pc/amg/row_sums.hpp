// What the rows' sums tell of a matrix before the setup begins.
#pragma once

#include "core/executor.hpp"
#include "sparse/csr.hpp"

#include <optional>

namespace slant::amg {

struct RowSums {
  std::optional<Index> first_not_finite; // row with an entry that is infinite or not a number
  bool all_vanish;                       // but for rounding
};

// It waits. A finite matrix takes one pass.
RowSums check_row_sums(const Executor &exec, const Csr &matrix);

} // namespace slant::amg
