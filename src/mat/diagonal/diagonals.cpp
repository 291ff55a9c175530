#include "mat/diagonal/diagonals.hpp"

#include "mat/diagonal/dictionary_ops.hpp"

#include <map>

namespace slant {
namespace {

// The index arrays of the format, built on the host one segment at a time.
class IndexBuilder {
public:
  std::vector<Diagonals::Target> targets;
  std::vector<Segment> segments;
  std::vector<TermRanges> ranges;
  std::vector<Term> terms;
  std::vector<Index> dense_offsets;
  Count values = 0, masks = 0, codes = 0;

  IndexBuilder(const Layout &layout, const std::vector<Coding> &codings, const Dictionaries *dictionaries)
      : layout_(layout), block_(layout.block) {
    for (const Index d : layout.members)
      targets.push_back({kUnplaced, dictionaries ? dictionaries->dictionary_of(d) : 0, codings[d]});
    for (Index s = 0; s < layout.segments(); ++s) add_segment(s);
  }

private:
  static constexpr Index kUnplaced = -1;

  const Layout::Diagonal &diagonal(Index member) const { return layout_.diagonals[layout_.members[member]]; }
  Index block_offset(Index member) const { return Index(floor_div(diagonal(member).offset, block_) * block_); }

  void add_segment(Index s) {
    const Index begin = layout_.first_member[s], end = layout_.first_member[s + 1];
    Segment segment{layout_.first_panel[s], Index(dense_offsets.size()), 0, 0, 0, 0, values, masks, codes};
    if (block_ > 1) place_dense_blocks(begin, end, segment);
    for (Index component = 0, first = begin; component < block_; ++component) {
      Index last = first;
      while (last < end && diagonal(last).component == component) ++last;
      TermRanges range{};
      range.varying = place_terms(first, last, Coding::Varying, segment.value_slots);
      range.constant = place_terms(first, last, Coding::Constant, segment.mask_slots);
      range.coded = place_terms(first, last, Coding::Coded, segment.code_slots);
      range.end = Index(terms.size());
      ranges.push_back(range);
      first = last;
    }
    const Count panels = layout_.first_panel[s + 1] - layout_.first_panel[s];
    values += panels * kPanelRows * segment.value_slots;
    masks += panels * segment.mask_slots;
    codes += panels * kPanelRows * segment.code_slots;
    segments.push_back(segment);
  }

  void place_dense_blocks(Index begin, Index end, Segment &segment) {
    std::map<Index, std::vector<Index>> varying; // the members of each block diagonal
    for (Index m = begin; m < end; ++m)
      if (targets[m].coding == Coding::Varying) varying[block_offset(m)].push_back(m);
    for (const auto &[offset, members] : varying) {
      if (Count(members.size()) < Count(block_) * block_) continue;
      for (const Index m : members)
        targets[m].slot = segment.value_slots + (diagonal(m).offset - offset) * block_ + diagonal(m).component;
      dense_offsets.push_back(offset);
      segment.value_slots += block_ * block_;
      ++segment.dense_count;
    }
  }

  // Returns the first new term.
  Index place_terms(Index begin, Index end, Coding coding, Index &slots) {
    const auto first = Index(terms.size());
    for (Index m = begin; m < end; ++m) {
      Diagonals::Target &target = targets[m];
      if (target.coding != coding || target.slot != kUnplaced) continue;
      target.slot = slots++;
      terms.push_back({diagonal(m).offset, target.slot, target.dictionary});
    }
    return first;
  }

  const Layout &layout_;
  int block_;
};

} // namespace

Diagonals::Diagonals(const Executor &exec, const Layout &layout, std::vector<Coding> codings,
                     const Dictionaries *dictionaries)
    : exec_(exec), codings_(std::move(codings)) {
  const IndexBuilder index(layout, codings_, dictionaries);
  targets_ = {exec, index.targets};
  segments_ = {exec, index.segments};
  ranges_ = {exec, index.ranges};
  terms_ = {exec, index.terms};
  dense_offsets_ = {exec, index.dense_offsets};
  values_ = {exec, index.values};
  masks_ = {exec, index.masks};
  codes_ = {exec, index.codes};
}

void Diagonals::fill(const ShortRows &matrix, const DiagonalListsView &lists, Dictionaries *dictionaries) {
  const bool counting = dictionaries != nullptr;
  const DictionariesView counts = counting ? dictionaries->view() : DictionariesView{};
  const Target *const targets = targets_.data();
  const Segment *const segments = segments_.data();
  Scalar *const values = values_.data();
  PanelMask *const masks = masks_.data();
  std::uint8_t *const codes = codes_.data();

  // One iteration for each row, padding included; 32 in a row share their strip and component.
  const Count rows = Count(panel_count(matrix.rows, lists.block)) * kPanelRows * lists.block;
  for_each(
      exec_, rows, SLANT_LAMBDA(Count t) {
        const auto group = std::uint32_t(t / kStripRows), block = std::uint32_t(lists.block);
        const Count strip = group / block, panel = strip / kPanelStrips;
        const int lane = int(t % kStripRows);
        const Segment segment = segments[lists.segment_of(panel)];
        const Count first_value = segment.values_of(strip) + lane, first_code = segment.codes_of(strip) + lane;

        const auto on_member = [&](CsrIndex m, CsrIndex k) {
          const Target target = targets[m];
          const Scalar value = k >= 0 ? matrix.value[k] : Scalar(0);
          bool stored = is_zero(value);
          if (target.coding == Coding::Varying) {
            values[first_value + Count(target.slot) * kStripRows] = value;
            stored = true;
          } else if (target.coding == Coding::Constant) {
            store_lane_bit(masks[segment.masks_of(panel) + target.slot].strip + strip % kPanelStrips, lane,
                           !is_zero(value));
            stored = stored || same_bits(value, counts.dictionary[target.dictionary + 1]);
          } else if (target.coding == Coding::Coded) {
            const int code = stored ? 0 : code_of(counts, lists.diagonal[m], value);
            codes[first_code + Count(target.slot) * kStripRows] = std::uint8_t(code);
            stored = stored || code != 0;
          }
          if (stored) return;
          note_finding(counts.missed);
          insert(counts, lists.diagonal[m], value);
        };
        const auto on_remainder = [&](CsrIndex k) {
          if (counting && !is_zero(matrix.value[k])) note_finding(counts.nonzero_remainder);
        };
        lists.walk(matrix, strip * kStripRows + lane, int(group % block), on_member, on_remainder);
      });
}

DiagonalsView Diagonals::view(Index rows, Index cols, const DiagonalListsView &lists) const {
  return {rows,
          cols,
          lists.block,
          lists.panel_segment,
          segments_.data(),
          ranges_.data(),
          terms_.data(),
          dense_offsets_.data(),
          values_.data(),
          masks_.data(),
          codes_.data(),
          dictionary_.data()};
}

Count Diagonals::bytes() const {
  return targets_.bytes() + segments_.bytes() + ranges_.bytes() + terms_.bytes() + dense_offsets_.bytes() +
         values_.bytes() + dictionary_.bytes() + masks_.bytes() + codes_.bytes();
}

} // namespace slant
