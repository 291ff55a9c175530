// An orthonormal basis of a null space, in an executor's memory.
#pragma once

#include "core/buffer.hpp"
#include "distributed/ranks.hpp"

namespace slant::automatic {

struct NullBasis {
  bool has_constants = false;
  std::vector<Buffer<Scalar>> vectors;

  bool is_empty() const { return !has_constants && vectors.empty(); }
  // Collective, and it waits. Takes the part in this space out of x, and returns that part's norm.
  Real remove(const Executor &exec, Ranks &ranks, Count rows, Scalar *x) const;
  // The same for rounding errors, of which each row has as many as its size makes likely. So it takes the part out of
  // the rows by their sizes. With several vectors, some of it may remain.
  void remove_by_size(const Executor &exec, Ranks &ranks, Count rows, const Real *size, Scalar *x) const;
};

} // namespace slant::automatic
