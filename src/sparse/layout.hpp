// Which diagonals each segment of rows stores. Entries on none of them are the remainder.
#pragma once

#include "sparse/diagonal_search.hpp"

#include <vector>

namespace slant {

struct Layout {
  struct Diagonal {
    Index component, offset;
    Count slots; // over all segments that store it
  };

  int block = 1;
  std::vector<Diagonal> diagonals;
  std::vector<Index> first_panel{0};  // of each segment, then the number of panels
  std::vector<Index> first_member{0}; // of each segment, then the number of members
  std::vector<Index> members;         // the diagonals of each segment, by component, then offset
  Count covered_entries = 0;          // a lower bound: the search counts well filled panels only

  Index segments() const { return Index(first_panel.size()) - 1; }
  Count slots() const;
};

// DIA: one segment.
Layout plan_dia(const DiagonalRuns &found, int block);
// BRCSD-I: rows are cut where a diagonal enters or leaves the matrix.
Layout plan_brcsd1(const DiagonalRuns &found, int block, Index cols);
// BRCSD-II: each panel stores its own diagonals, and equal neighbours share a list.
Layout plan_brcsd2(const DiagonalRuns &found, int block);
// No diagonals: every entry is in the remainder.
Layout plan_indexed(const DiagonalRuns &found, int block);

} // namespace slant
