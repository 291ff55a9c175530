// Checks what a Csr promises, for arrays that come from outside.
#pragma once

#include "core/executor.hpp"
#include "sparse/csr.hpp"

namespace slant {

enum class ColumnOrder {
  Ascending,
  Unsorted, // or a row repeats a column
  OutOfRange,
};

// One pass over the pattern, which lies in the executor's memory. Waits for queued work.
ColumnOrder column_order(const Executor &exec, const Csr &matrix);

} // namespace slant
