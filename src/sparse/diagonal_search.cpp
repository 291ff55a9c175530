#include "sparse/diagonal_search.hpp"

#include "core/parallel.hpp"

#include <algorithm>
#include <limits>

namespace slant {
namespace {

// Candidates are the offsets of a few rows of each panel. A diagonal that misses them all goes to the remainder, which
// costs speed only. The step is prime, so that the probes differ in any short period of the pattern.
constexpr int kProbes = 4, kFirstProbe = 20, kProbeStep = 29;
// A half-filled diagonal hardly ever misses all but one of this many rows, while most candidates in a mesh do.
constexpr int kFirstRows = 16;

// The rows with one component in one panel are a group, numbered panel * block + component.
struct Groups {
  ShortRows matrix;
  int block;

  SLANT_HD Count first_block_row(Count group) const { return group / block * kPanelRows; }
  SLANT_HD Span row(Count group, Count block_row) const { return matrix.short_row(block_row * block + group % block); }

  // Visits the distinct offsets of the probe rows in ascending order.
  template <class Visit>
  SLANT_HD void merge_probes(Count group, Visit visit) const {
    constexpr Count kNone = std::numeric_limits<Count>::max();
    Span rest[kProbes];
    Count origin[kProbes];
    for (int p = 0; p < kProbes; ++p) {
      const Count block_row = first_block_row(group) + kFirstProbe + Count(p) * kProbeStep;
      rest[p] = row(group, block_row);
      origin[p] = block_row * block;
    }
    const auto head = [&](int p) { return rest[p].size() ? matrix.column[rest[p].begin] - origin[p] : kNone; };
    for (;;) {
      Count least = kNone;
      for (int p = 0; p < kProbes; ++p) least = std::min(least, head(p));
      if (least == kNone) return;
      visit(Index(least));
      for (int p = 0; p < kProbes; ++p) rest[p].begin += head(p) == least;
    }
  }

  // How many rows of the group have the offset, or zero as soon as too few can, or are likely to.
  SLANT_HD Index entries_if_worth_storing(Count group, Index offset) const {
    Index missing = 0;
    CsrIndex guess = 0; // neighbouring rows mostly hold a diagonal as the same entry
    const Count first = first_block_row(group), component = group % block;
    for (int visited = 0; visited < kPanelRows; ++visited) {
      const Count block_row = first + visited * kProbeStep % kPanelRows;
      const Span span = matrix.short_row(block_row * block + component);
      const CsrIndex k = find(matrix.column, span, block_row * block + offset, guess);
      if (k >= 0) guess = k - span.begin;
      else if (!worth_storing(kPanelRows - ++missing, kPanelRows)) return 0;
      if (visited + 1 == kFirstRows && missing >= kFirstRows - 1) return 0;
    }
    return kPanelRows - missing;
  }
};

// Lists of pieces, one list after the other.
struct PieceLists {
  Buffer<CsrIndex> start;
  Buffer<DiagonalRuns::Piece> pieces;
};

// One list for each group; a rejected candidate has no entries.
PieceLists count_candidates(const Executor &exec, const Groups &groups, Count group_count) {
  Offsets lists = offsets_of(
      exec, group_count, SLANT_LAMBDA(Count group) {
        Index count = 0;
        groups.merge_probes(group, [&](Index) { ++count; });
        return count;
      });
  Buffer<DiagonalRuns::Piece> candidates(exec, lists.total);
  Buffer<Index> owners(exec, lists.total);
  const CsrIndex *const start = lists.start.data();
  DiagonalRuns::Piece *const candidate = candidates.data();
  Index *const owner = owners.data();
  for_each(
      exec, group_count, SLANT_LAMBDA(Count group) {
        CsrIndex k = start[group];
        groups.merge_probes(group, [&](Index offset) {
          candidate[k] = {Index(group % groups.block), offset, 0};
          owner[k++] = Index(group);
        });
      });
  for_each(
      exec, lists.total,
      SLANT_LAMBDA(Count k) { candidate[k].entries = groups.entries_if_worth_storing(owner[k], candidate[k].offset); });
  return {std::move(lists.start), std::move(candidates)};
}

// One list for each panel.
PieceLists keep_filled(const Executor &exec, const PieceLists &candidates, Index panels, int block) {
  const CsrIndex *const group_start = candidates.start.data();
  const DiagonalRuns::Piece *const candidate = candidates.pieces.data();
  const Offsets kept = offsets_of(
      exec, candidates.pieces.size(), SLANT_LAMBDA(Count k) { return candidate[k].entries > 0; });
  PieceLists filled{{exec, Count(panels) + 1}, {exec, kept.total}};
  const CsrIndex *const position = kept.start.data();
  CsrIndex *const start = filled.start.data();
  DiagonalRuns::Piece *const piece = filled.pieces.data();
  for_each(
      exec, panels + 1, SLANT_LAMBDA(Count panel) { start[panel] = position[group_start[panel * block]]; });
  for_each(
      exec, candidates.pieces.size(), SLANT_LAMBDA(Count k) {
        if (candidate[k].entries > 0) piece[position[k]] = candidate[k];
      });
  return filled;
}

DiagonalRuns merge_equal_panels(const Executor &exec, const PieceLists &filled, Index panels) {
  const CsrIndex *const start = filled.start.data();
  const DiagonalRuns::Piece *const piece = filled.pieces.data();
  const Buffer<Index> heads = select(
      exec, panels, SLANT_LAMBDA(Count panel) {
        const CsrIndex length = start[panel + 1] - start[panel];
        if (panel == 0 || length != start[panel] - start[panel - 1]) return true;
        for (CsrIndex k = start[panel]; k < start[panel + 1]; ++k)
          if (piece[k].component != piece[k - length].component || piece[k].offset != piece[k - length].offset)
            return true;
        return false;
      });
  const Index *const head = heads.data();
  const auto runs = CsrIndex(heads.size());
  const Offsets lists = offsets_of(
      exec, runs, SLANT_LAMBDA(Count run) { return start[head[run] + 1] - start[head[run]]; });

  auto merged = Buffer<DiagonalRuns::Piece>::zeros(exec, lists.total);
  const CsrIndex *const run_start = lists.start.data();
  DiagonalRuns::Piece *const run_piece = merged.data();
  for_each(
      exec, panels, SLANT_LAMBDA(Count panel) {
        const CsrIndex run = lower_bound(head, {0, runs}, panel + 1) - 1;
        DiagonalRuns::Piece *sum = run_piece + run_start[run];
        for (CsrIndex k = start[panel]; k < start[panel + 1]; ++k, ++sum) {
          if (panel == head[run]) sum->component = piece[k].component, sum->offset = piece[k].offset;
          atomic_add(&sum->entries, piece[k].entries);
        }
      });

  DiagonalRuns found{heads.to_host(), lists.start.to_host(), merged.to_host()};
  found.first_panel.push_back(panels);
  return found;
}

} // namespace

DiagonalRuns find_diagonals(const Executor &exec, const ShortRows &matrix, int block) {
  const Index panels = panel_count(matrix.rows, block);
  const PieceLists candidates = count_candidates(exec, Groups{matrix, block}, Count(panels) * block);
  return merge_equal_panels(exec, keep_filled(exec, candidates, panels, block), panels);
}

} // namespace slant
