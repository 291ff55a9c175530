// The order in which sweeps visit the points of a graph: by stage, then by domain, then as the matrix numbers them.
//
// A domain is a compact set of points. No edge joins two domains of one stage, so a stage runs at once. A tile is what
// one thread block sweeps: a domain, several small ones of one stage, or a piece of a large one.
#pragma once

#include "core/buffer.hpp"
#include "sparse/csr.hpp"

#include <vector>

namespace slant {

// How domains are given their stages.
enum class Stages {
  Coloured, // as few as possible
  Natural   // so that neighbours keep their order: a wavefront
};

// How the domains were found.
enum class DomainKind { Whole, Boxes, Clusters, IndependentSets };
const char *describe(DomainKind kind);

struct Ordering {
  Buffer<Index> point;    // by position
  Buffer<Index> position; // by point
  Buffer<Index> domain;   // by point
  // Positions, each list ending with the number of points.
  std::vector<Index> stage_start, domain_start, tile_start;
  DomainKind kind = DomainKind::Whole;

  Index stages() const { return Index(stage_start.size()) - 1; }
  Index domains() const { return Index(domain_start.size()) - 1; }
  Index tiles() const { return Index(tile_start.size()) - 1; }
};

// The points that keep one thread block busy, where a point has `block` rows.
Index tile_size_for(const Csr &graph, int block);

// Domains have at most `domain_size` points.
Ordering order_points(const Executor &exec, const Csr &graph, int block, Index domain_size, Stages stages);

} // namespace slant
