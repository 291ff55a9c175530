// Finds a key by its rank, without sorting.
#pragma once

#include "core/sort.hpp"

namespace slant {

// The key that a descending sort would put at index `rank`, for 0 <= rank < n.
Key select_by_rank(const Executor &exec, const Key *keys, Count n, Count rank);

} // namespace slant
