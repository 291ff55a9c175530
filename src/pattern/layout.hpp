// Which diagonals each segment of rows stores. Entries on none of them are strays.
#pragma once

#include "pattern/survey.hpp"

#include <vector>

namespace slant {

struct Layout {
  struct Diagonal {
    Index phase, offset;
    Count slots; // over all segments that store it
  };

  int block = 1;
  std::vector<Diagonal> diagonals;
  std::vector<Index> first_tile{0};   // of each segment, then the number of tiles
  std::vector<Index> first_member{0}; // of each segment, then the number of members
  std::vector<Index> members;         // the diagonals of each segment, by phase, then offset
  Count covered_entries = 0;          // a lower bound: the survey counts well filled tiles only

  Index segments() const { return Index(first_tile.size()) - 1; }
  Count slots() const;
};

// DIA: one segment.
Layout plan_dia(const Survey &survey, int block);
// BRCSD-I: rows are cut where a diagonal enters or leaves the matrix.
Layout plan_brcsd1(const Survey &survey, int block, Index cols);
// BRCSD-II: each tile stores its own diagonals, and equal neighbours share a list.
Layout plan_brcsd2(const Survey &survey, int block);
// No diagonals: every entry is a stray.
Layout plan_indexed(const Survey &survey, int block);

} // namespace slant
