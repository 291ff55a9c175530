// Finds the diagonals that are well filled in each panel of rows.
//
// With block size b, row i is row `component` = i % b of block row i / b. A diagonal is the set of entries with the
// same component and the same offset = column - b * block row: one position of the blocks on a block diagonal. With b =
// 1 it is an ordinary diagonal.
#pragma once

#include "core/executor.hpp"
#include "sparse/csr.hpp"

#include <vector>

namespace slant {

inline constexpr int kPanelRows = 128; // block rows in a panel

SLANT_HD inline Index panel_count(Index rows, int block) { return Index(ceil_div(ceil_div(rows, block), kPanelRows)); }

// Whether `slots` values without indices may hold `entries` entries: they take at most 7/5 of CSR's bytes, which
// bounds the memory of every layout. For real doubles it admits the half-full diagonals of 2 x 2 blocks.
SLANT_HD inline bool worth_storing(Count entries, Count slots) {
  return 7 * entries * Count(sizeof(Scalar) + sizeof(Index)) >= 5 * slots * Count(sizeof(Scalar));
}

struct DiagonalRuns {
  // The part of a diagonal that lies in one run.
  struct Piece {
    Index component, offset;
    Count entries;
  };

  // A run is a stretch of panels with the same diagonals. Both arrays end with a sentinel.
  std::vector<Index> first_panel;
  std::vector<CsrIndex> first_piece;
  std::vector<Piece> pieces; // by run, then component, then offset
};

// Reads the pattern on the executor; only the runs come back to the host.
DiagonalRuns find_diagonals(const Executor &exec, const ShortRows &matrix, int block);

} // namespace slant
