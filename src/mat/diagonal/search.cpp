#include "mat/diagonal/search.hpp"

#include "mat/diagonal/remainder.hpp"
#include "sparse/blocks.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace slant {
namespace {

constexpr double kCsrEntryBytes = sizeof(Scalar) + sizeof(Index);
constexpr double kRemainderPenalty = 1.75; // scattered loads, and a second pass over y
constexpr double kTie = 1.05;

// A compressed slot takes a bit or a byte, but no fewer instructions, and a code's lookup is as slow as a value's load.
// Outside a dense block each position also loads x for itself, at a stride. A core feels both more than a GPU does.
SlotWeights weights_for(const Executor &exec, int block, double fill) {
  constexpr double kFull = 0.9;
  constexpr double kQuarter = 0.25 * sizeof(Real) / sizeof(Scalar); // of a real value: complex ones add no such work
  if (exec.on_device()) return {1, 0.5, block > 1 ? 1.5 : 1};
  if (block == 1) return {1, 0.75, 1 + kQuarter};
  return {fill < kFull ? 1 + kQuarter : 1, 1 + kQuarter, 1 + 3 * kQuarter};
}

Layout plan(const DiagonalRuns &found, int block, Index cols, Format format) {
  switch (format) {
  case Format::Dia: return plan_dia(found, block);
  case Format::Brcsd1: return plan_brcsd1(found, block, cols);
  case Format::Brcsd2: return plan_brcsd2(found, block);
  default: return plan_indexed(found, block);
  }
}

} // namespace

std::string rounded(double value) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(2) << value;
  return text.str();
}

CostModel::CostModel(const Executor &exec, const ShortRows &matrix, int block, Count long_entries)
    : entries_(double(matrix.entries)), short_entries_(matrix.entries - long_entries), long_entries_(long_entries),
      remainder_bytes_(kRemainderPenalty * kCsrEntryBytes) {
  const double fill = block > 1 ? block_fill(exec, matrix, block) : 1;
  weights_ = weights_for(exec, block, fill);
  if (block > 1 && blocks_pay(block, fill)) remainder_bytes_ = bytes_per_entry(block, fill);
}

double CostModel::at_best(const DiagonalRuns &found) const {
  Count covered = 0;
  for (const DiagonalRuns::Piece &piece : found.pieces) covered += piece.entries;
  return total(0.5 * double(covered) * sizeof(Scalar), {}, (short_entries_ - covered) * 5 / 4);
}

double CostModel::uncompressed(const Layout &layout) const {
  return total(double(layout.slots()) * sizeof(Scalar), layout, short_entries_ - layout.covered_entries);
}

double CostModel::compressed(const Layout &layout, const Codings &codings, Count remainder) const {
  double bytes = 0;
  for (std::size_t d = 0; d < layout.diagonals.size(); ++d)
    bytes += double(layout.diagonals[d].slots) * sizeof(Scalar) * weights_[codings.of_diagonal[d]];
  return total(bytes, layout, codings.keep_remainder ? remainder : 0);
}

double CostModel::total(double diagonal_bytes, const Layout &layout, Count remainder) const {
  const auto index_bytes = double(layout.members.size() * sizeof(Term) + layout.segments() * sizeof(Segment));
  return (diagonal_bytes + index_bytes + double(remainder) * remainder_bytes_ +
          double(long_entries_) * kCsrEntryBytes) /
         entries_;
}

Choice choose_layout(const DiagonalRuns &found, int block, Index cols, Format wanted, const CostModel &cost,
                     Rival rival) {
  if (wanted != Format::Auto) return {wanted, plan(found, block, cols, wanted), "requested"};

  std::vector<Format> formats{Format::Dia, Format::Brcsd1, Format::Brcsd2};
  if (block > 1) formats.push_back(Format::Indexed);
  std::vector<Layout> layouts;
  std::vector<double> costs;
  std::string reason = "the simplest within 5% of the least cost in bytes per nonzero (";
  for (const Format format : formats) {
    layouts.push_back(plan(found, block, cols, format));
    costs.push_back(cost.uncompressed(layouts.back()));
    reason += std::string(name_of(format)) + " " + rounded(costs.back()) + ", ";
  }
  reason += std::string(name_of(rival.format)) + " " + rounded(rival.cost) + ")";

  const double least = *std::min_element(costs.begin(), costs.end());
  std::size_t chosen = 0;
  while (costs[chosen] > kTie * least) ++chosen;
  // Where blocks have hardly any diagonals, one pass over indexed blocks beats two passes over both.
  if (block > 1 && costs.back() <= kTie * least && 2 * layouts[chosen].covered_entries < cost.short_entries())
    chosen = formats.size() - 1;
  return {formats[chosen], std::move(layouts[chosen]), reason};
}

} // namespace slant
