// A layout's lists of diagonals in the executor's memory, for the passes that walk CSR rows.
#pragma once

#include "core/buffer.hpp"
#include "sparse/layout.hpp"

namespace slant {

struct DiagonalListsView {
  int block;
  bool cover_all;             // known to leave no remainder
  const Index *panel_segment; // null when there is one segment
  const Index *start;         // [segment][component], into Layout::members
  const Index *offset;        // of each member
  const Index *diagonal;      // of each member

  SLANT_HD Index segment_of(Count panel) const { return panel_segment ? panel_segment[panel] : 0; }
  SLANT_HD Span members(Count block_row, int component) const {
    const Count list = Count(segment_of(block_row / kPanelRows)) * block + component;
    return {start[list], start[list + 1]};
  }
  SLANT_HD bool covers(Index row, Index column) const {
    return find(offset, members(row / block, row % block), column - (row - row % block)) >= 0;
  }

  // Calls on_member(m, k) for every member of the row's list, where k is its entry in the CSR arrays or -1 if the row
  // lacks it, and on_remainder(k) for every other entry of the row.
  template <class OnMember, class OnRemainder>
  SLANT_HD void walk(const ShortRows &matrix, Count block_row, int component, OnMember on_member,
                     OnRemainder on_remainder) const {
    Span rest = matrix.short_row(block_row * block + component);
    const Span list = members(block_row, component);
    const bool is_full = cover_all && rest.size() == list.size(); // then the columns need not be read
    for (CsrIndex m = list.begin; m < list.end; ++m) {
      bool present = is_full;
      if (!is_full) {
        const Count column = block_row * block + offset[m];
        while (rest.size() && matrix.column[rest.begin] < column) on_remainder(rest.begin++);
        present = rest.size() && matrix.column[rest.begin] == column;
      }
      on_member(m, present ? rest.begin++ : -1);
    }
    while (rest.size()) on_remainder(rest.begin++);
  }
};

class DiagonalLists {
public:
  DiagonalLists(const Executor &exec, const Layout &layout);

  void note_no_remainder() { cover_all_ = true; }
  DiagonalListsView view() const {
    return {block_, cover_all_, panel_segment_.data(), start_.data(), offset_.data(), diagonal_.data()};
  }
  Count bytes() const { return panel_segment_.bytes() + start_.bytes() + offset_.bytes() + diagonal_.bytes(); }

private:
  int block_;
  bool cover_all_ = false;
  Buffer<Index> panel_segment_, start_, offset_, diagonal_;
};

} // namespace slant
