// Sorting on either executor.
#pragma once

#include "core/buffer.hpp"

namespace slant {

using Key = std::uint64_t;

// The bits that the numbers below `limit` need.
inline int bits_below(Count limit) {
  int bits = 1;
  while (Count(1) << bits < limit) ++bits;
  return bits;
}

// Sorts keys by their lowest `bits` bits, and returns where each came from. Equal ones keep their order.
Buffer<CsrIndex> sort_keys(const Executor &exec, Buffer<Key> &keys, int bits);

// The positions of the keys that differ from the one before.
Buffer<Index> run_starts(const Executor &exec, const Buffer<Key> &keys);

} // namespace slant
