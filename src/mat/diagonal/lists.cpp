#include "mat/diagonal/lists.hpp"

#include <numeric>

namespace slant {

DiagonalLists::DiagonalLists(const Executor &exec, const Layout &layout)
    : block_(layout.block), diagonal_(exec, layout.members) {
  std::vector<Index> panel_segment, start(Count(layout.segments()) * block_ + 1), offset;
  for (Index s = 0; s < layout.segments(); ++s) {
    if (layout.segments() > 1) panel_segment.resize(layout.first_panel[s + 1], s);
    for (Index m = layout.first_member[s]; m < layout.first_member[s + 1]; ++m) {
      const Layout::Diagonal &diagonal = layout.diagonals[layout.members[m]];
      ++start[Count(s) * block_ + diagonal.component + 1];
      offset.push_back(diagonal.offset);
    }
  }
  std::partial_sum(start.begin(), start.end(), start.begin());
  panel_segment_ = {exec, panel_segment};
  start_ = {exec, start};
  offset_ = {exec, offset};
}

} // namespace slant
