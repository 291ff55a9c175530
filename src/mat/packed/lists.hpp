// A layout's lists of diagonals in the executor's memory, for the passes that walk CSR rows.
#pragma once

#include "core/buffer.hpp"
#include "pattern/layout.hpp"

namespace slant {

struct ListsView {
  int block;
  bool cover_all;            // known to leave no strays
  const Index *tile_segment; // null when there is one segment
  const Index *start;        // [segment][phase], into Layout::members
  const Index *offset;       // of each member
  const Index *diagonal;     // of each member

  SLANT_HD Index segment_of(Count tile) const { return tile_segment ? tile_segment[tile] : 0; }
  SLANT_HD Span members(Count block_row, int phase) const {
    const Count list = Count(segment_of(block_row / kTileRows)) * block + phase;
    return {start[list], start[list + 1]};
  }
  SLANT_HD bool covers(Index row, Index column) const {
    return find(offset, members(row / block, row % block), column - (row - row % block)) >= 0;
  }

  // Calls on_member(m, k) for every member of the row's list, where k is its place in the CSR arrays or -1 if the row
  // lacks it, and on_stray(k) for every other entry of the row.
  template <class OnMember, class OnStray>
  SLANT_HD void walk(const ShortRows &matrix, Count block_row, int phase, OnMember on_member, OnStray on_stray) const {
    Span rest = matrix.short_row(block_row * block + phase);
    const Span list = members(block_row, phase);
    const bool is_full = cover_all && rest.size() == list.size(); // then the columns need not be read
    for (CsrIndex m = list.begin; m < list.end; ++m) {
      bool present = is_full;
      if (!is_full) {
        const Count column = block_row * block + offset[m];
        while (rest.size() && matrix.column[rest.begin] < column) on_stray(rest.begin++);
        present = rest.size() && matrix.column[rest.begin] == column;
      }
      on_member(m, present ? rest.begin++ : -1);
    }
    while (rest.size()) on_stray(rest.begin++);
  }
};

class Lists {
public:
  Lists(const Executor &exec, const Layout &layout);

  void note_no_strays() { cover_all_ = true; }
  ListsView view() const {
    return {block_, cover_all_, tile_segment_.data(), start_.data(), offset_.data(), diagonal_.data()};
  }
  Count bytes() const { return tile_segment_.bytes() + start_.bytes() + offset_.bytes() + diagonal_.bytes(); }

private:
  int block_;
  bool cover_all_ = false;
  Buffer<Index> tile_segment_, start_, offset_, diagonal_;
};

} // namespace slant
