// Groups the points of a graph that is no grid. Both functions give each point a label of at most graph.rows, and give
// the same labels on either executor.
#pragma once

#include "core/buffer.hpp"
#include "sparse/csr.hpp"

namespace slant {

// Compact clusters, most of them of at most `size` points, grown from scattered seeds.
Buffer<Index> grow_clusters(const Executor &exec, const Csr &graph, Index size);

// Sets that no edge lies within: the dependency levels of the points in a scrambled order.
Buffer<Index> independent_sets(const Executor &exec, const Csr &graph);

} // namespace slant
