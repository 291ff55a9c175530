// A level as a weighted graph of points, which is all that coarsening looks at. With t_ij the trace of block (i, j),
// the link from point i to point j weighs
//
//   w_ij = -Re(t_ij / sign(t_ii)).
//
// It attracts if that is positive, as in diffusion, and repels if it is negative.
#pragma once

#include "distributed/halo.hpp"
#include "sparse/block_csr.hpp"

#include <algorithm>

namespace slant::amg {

// All but the excess is known for ghosts too.
struct Links {
  Csr traces;                // the own rows of a bordered matrix, which the ghost rows follow
  const Scalar *orientation; // 1 / sign(t_ii), or zero
  const Real *diagonal;      // |t_ii|
  const Real *excess;        // of that over the sum of the point's links
  // The other points join no aggregate, and are left to the smoother: Dirichlet rows, rows that their diagonal
  // dominates by far, and dense rows, which would fill the coarse levels.
  const bool *is_live;

  SLANT_HD Real weight(Count i, CsrIndex k) const {
    return traces.column[k] == i ? 0 : -real_part(orientation[i] * traces.value[k]);
  }
  // w_ji, for entry k of row i.
  SLANT_HD Real reverse_weight(Count i, CsrIndex k) const {
    const Index j = traces.column[k];
    const CsrIndex mirror = find(traces.column, traces.row(j), i, traces.row(i).end - 1 - k);
    return mirror < 0 ? 0 : weight(j, mirror);
  }
  // The same points with other links between them.
  Links through(const Csr &others) const { return {others, orientation, diagonal, excess, is_live}; }
  SLANT_HD bool is_ghost(Index point) const { return point >= traces.rows; }
};

// Without the rows that are too long to be live: borders, and the very largest hubs of a graph.
inline ShortRows without_dense_rows(const Csr &pattern) {
  ShortRows rows(pattern);
  rows.limit = std::max<CsrIndex>(rows.limit, std::min(pattern.rows / 8, 2048));
  return rows;
}

// It borrows the matrix's pattern and, without blocks, its values.
class OwnedLinks {
public:
  // Collective, for a bordered matrix. A trace takes the first `fields` rows of a block.
  OwnedLinks(const Executor &exec, const BlockCsr &matrix, const Halo &halo, int fields);

  Links view() const { return {traces_, orientation_.data(), diagonal_.data(), excess_.data(), is_live_.data()}; }
  const Csr &bordered_traces() const { return bordered_; }
  // On this rank.
  bool has_live_points() const { return has_live_points_; }

private:
  Buffer<Scalar> trace_values_;
  Csr bordered_, traces_;
  Buffer<Scalar> orientation_;
  Buffer<Real> diagonal_, excess_;
  Buffer<bool> is_live_;
  bool has_live_points_;
};

// The matrix whose links are (w_ij + w_ji) / 2. `flipped` is the transpose of the traces.
OwnedBlockCsr mean_of_both_ways(const Executor &exec, const Links &links, const Csr &flipped);

// The rows of live points, with only their strong links and what excess is positive, divided by their 1-norms. So its
// spectrum lies in the unit disc. Links through a transpose get the smaller excess of row and column, so that R keeps
// the constants wherever the matrix conserves.
OwnedBlockCsr strong_part(const Executor &exec, const Links &links, Real strength);

// Among live points, and but for rounding. A real symmetric matrix is Hermitian.
enum class Symmetry { None, Hermitian, ComplexSymmetric };
Symmetry symmetry_of(const Executor &exec, Ranks &ranks, const BlockCsr &matrix, const Links &links);

struct LinkStatistics {
  Real repelling_share; // of the total weight, beyond what the unsymmetric part explains
  Real strong_share;    // of the links that are not zero
};
LinkStatistics statistics_of(const Executor &exec, Ranks &ranks, const Links &links, Real strength, Symmetry symmetry);

} // namespace slant::amg
