#include "sparse/layout.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace slant {
namespace {

constexpr Index kShortestSegment = 2; // panels; BRCSD-I merges cuts that are closer

using Position = std::pair<Index, Index>; // component, offset

class LayoutBuilder {
public:
  explicit LayoutBuilder(int block) { layout_.block = block; }

  // Diagonals of one segment must come by component, then offset.
  void add(Position position) {
    const auto [known, is_new] = number_.try_emplace(position, Index(layout_.diagonals.size()));
    if (is_new) layout_.diagonals.push_back({position.first, position.second, 0});
    layout_.members.push_back(known->second);
  }

  void end_segment(Index end_panel) {
    const Count slots = Count(end_panel - layout_.first_panel.back()) * kPanelRows;
    for (auto k = std::size_t(layout_.first_member.back()); k < layout_.members.size(); ++k)
      layout_.diagonals[layout_.members[k]].slots += slots;
    layout_.first_panel.push_back(end_panel);
    layout_.first_member.push_back(Index(layout_.members.size()));
  }

  Layout finish(Count covered_entries) {
    layout_.covered_entries = covered_entries;
    return std::move(layout_);
  }

private:
  Layout layout_;
  std::map<Position, Index> number_;
};

struct PanelRange {
  Index begin, end;
};

// Stores whole diagonals, each over the panels that `extent` gives it.
template <class Extent>
Layout plan_whole_diagonals(const DiagonalRuns &found, int block, Extent extent) {
  std::map<Position, Count> entries;
  for (const DiagonalRuns::Piece &piece : found.pieces) entries[{piece.component, piece.offset}] += piece.entries;

  const Index panels = found.first_panel.back();
  const auto pays = [](Count count, PanelRange range) {
    return worth_storing(count, Count(range.end - range.begin) * kPanelRows);
  };
  std::vector<Index> wanted;
  for (const auto &[position, count] : entries)
    if (const PanelRange range = extent(position); pays(count, range))
      wanted.insert(wanted.end(), {range.begin, range.end});
  std::sort(wanted.begin(), wanted.end());
  std::vector<Index> cuts{0};
  for (const Index cut : wanted)
    if (cut - cuts.back() >= kShortestSegment && panels - cut >= kShortestSegment) cuts.push_back(cut);
  cuts.push_back(panels);

  std::vector<std::pair<Position, PanelRange>> stored;
  Count covered = 0;
  for (const auto &[position, count] : entries) {
    const PanelRange range = extent(position);
    const PanelRange widened{*(std::upper_bound(cuts.begin(), cuts.end(), range.begin) - 1),
                             *std::lower_bound(cuts.begin(), cuts.end(), range.end)};
    if (!pays(count, widened)) continue;
    stored.emplace_back(position, widened);
    covered += count;
  }

  LayoutBuilder builder(block);
  for (std::size_t s = 1; s < cuts.size(); ++s) {
    for (const auto &[position, range] : stored)
      if (range.begin < cuts[s] && cuts[s] <= range.end) builder.add(position);
    builder.end_segment(cuts[s]);
  }
  return builder.finish(covered);
}

} // namespace

Count Layout::slots() const {
  return std::accumulate(diagonals.begin(), diagonals.end(), Count(0),
                         [](Count sum, const Diagonal &diagonal) { return sum + diagonal.slots; });
}

Layout plan_dia(const DiagonalRuns &found, int block) {
  return plan_whole_diagonals(found, block, [&](Position) { return PanelRange{0, found.first_panel.back()}; });
}

Layout plan_brcsd1(const DiagonalRuns &found, int block, Index cols) {
  return plan_whole_diagonals(found, block, [&](Position position) {
    const Count offset = position.second;
    const Count enters = offset < 0 ? ceil_div(-offset, block) : 0, leaves = ceil_div(cols - offset, block);
    return PanelRange{Index(enters / kPanelRows),
                      Index(std::min<Count>(ceil_div(leaves, kPanelRows), found.first_panel.back()))};
  });
}

Layout plan_brcsd2(const DiagonalRuns &found, int block) {
  LayoutBuilder builder(block);
  Count covered = 0;
  for (std::size_t run = 0; run + 1 < found.first_panel.size(); ++run) {
    for (CsrIndex k = found.first_piece[run]; k < found.first_piece[run + 1]; ++k) {
      builder.add({found.pieces[k].component, found.pieces[k].offset});
      covered += found.pieces[k].entries;
    }
    builder.end_segment(found.first_panel[run + 1]);
  }
  return builder.finish(covered);
}

Layout plan_indexed(const DiagonalRuns &found, int block) {
  LayoutBuilder builder(block);
  builder.end_segment(found.first_panel.back());
  return builder.finish(0);
}

} // namespace slant
