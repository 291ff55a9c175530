#include "pattern/layout.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace slant {
namespace {

constexpr Index kShortestSegment = 2; // tiles; BRCSD-I merges cuts that are closer

using Position = std::pair<Index, Index>; // phase, offset

class LayoutBuilder {
public:
  explicit LayoutBuilder(int block) { layout_.block = block; }

  // Diagonals of one segment must come by phase, then offset.
  void add(Position position) {
    const auto [known, is_new] = number_.try_emplace(position, Index(layout_.diagonals.size()));
    if (is_new) layout_.diagonals.push_back({position.first, position.second, 0});
    layout_.members.push_back(known->second);
  }

  void end_segment(Index end_tile) {
    const Count slots = Count(end_tile - layout_.first_tile.back()) * kTileRows;
    for (auto k = std::size_t(layout_.first_member.back()); k < layout_.members.size(); ++k)
      layout_.diagonals[layout_.members[k]].slots += slots;
    layout_.first_tile.push_back(end_tile);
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

struct TileRange {
  Index begin, end;
};

// Stores whole diagonals, each over the tiles that `extent` gives it.
template <class Extent>
Layout plan_whole_diagonals(const Survey &survey, int block, Extent extent) {
  std::map<Position, Count> entries;
  for (const Survey::Piece &piece : survey.pieces) entries[{piece.phase, piece.offset}] += piece.entries;

  const Index tiles = survey.first_tile.back();
  const auto pays = [](Count count, TileRange range) {
    return worth_storing(count, Count(range.end - range.begin) * kTileRows);
  };
  std::vector<Index> wanted;
  for (const auto &[position, count] : entries)
    if (const TileRange range = extent(position); pays(count, range))
      wanted.insert(wanted.end(), {range.begin, range.end});
  std::sort(wanted.begin(), wanted.end());
  std::vector<Index> cuts{0};
  for (const Index cut : wanted)
    if (cut - cuts.back() >= kShortestSegment && tiles - cut >= kShortestSegment) cuts.push_back(cut);
  cuts.push_back(tiles);

  std::vector<std::pair<Position, TileRange>> stored;
  Count covered = 0;
  for (const auto &[position, count] : entries) {
    const TileRange range = extent(position);
    const TileRange widened{*(std::upper_bound(cuts.begin(), cuts.end(), range.begin) - 1),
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

Layout plan_dia(const Survey &survey, int block) {
  return plan_whole_diagonals(survey, block, [&](Position) { return TileRange{0, survey.first_tile.back()}; });
}

Layout plan_brcsd1(const Survey &survey, int block, Index cols) {
  return plan_whole_diagonals(survey, block, [&](Position position) {
    const Count offset = position.second;
    const Count enters = offset < 0 ? ceil_div(-offset, block) : 0, leaves = ceil_div(cols - offset, block);
    return TileRange{Index(enters / kTileRows),
                     Index(std::min<Count>(ceil_div(leaves, kTileRows), survey.first_tile.back()))};
  });
}

Layout plan_brcsd2(const Survey &survey, int block) {
  LayoutBuilder builder(block);
  Count covered = 0;
  for (std::size_t run = 0; run + 1 < survey.first_tile.size(); ++run) {
    for (CsrIndex k = survey.first_piece[run]; k < survey.first_piece[run + 1]; ++k) {
      builder.add({survey.pieces[k].phase, survey.pieces[k].offset});
      covered += survey.pieces[k].entries;
    }
    builder.end_segment(survey.first_tile[run + 1]);
  }
  return builder.finish(covered);
}

Layout plan_indexed(const Survey &survey, int block) {
  LayoutBuilder builder(block);
  builder.end_segment(survey.first_tile.back());
  return builder.finish(0);
}

} // namespace slant
