// The one thing that makes the setup of a hierarchy fail.
#pragma once

#include "core/executor.hpp"
#include "sparse/csr.hpp"

#include <optional>

namespace slant::amg {

// The first row with an entry that is infinite or not a number.
std::optional<Index> first_row_not_finite(const Executor &exec, const Csr &matrix);

} // namespace slant::amg
