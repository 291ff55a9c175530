#include "sparse/blocks.hpp"

#include "core/team.hpp"

#include <algorithm>
#include <limits>

namespace slant {
namespace {

constexpr Count kSampledBlockRows = 128;
constexpr double kDenseFill = 0.9;   // blocks this full settle the question
constexpr double kUsableFill = 0.75; // blocks this full still beat CSR
constexpr double kPeriodic = 0.8;    // the share of entries that must recur one period further down their diagonal
constexpr double kPeriodTie = 0.05;  // a multiple of the period scores the same, but for boundaries and sampling

struct Tally {
  Count entries, positions, recurring;

  double fill() const { return positions ? double(entries) / double(positions) : 0; }
  double periodicity() const { return entries ? double(recurring) / double(entries) : 0; }
};

// Part `part` of `parts` that are about equally long.
SLANT_HD Span part_of(Span span, int part, int parts) {
  const auto boundary = [&](int k) { return span.begin + CsrIndex(Count(span.size()) * k / parts); };
  return {boundary(part), boundary(part + 1)};
}

SLANT_HD Tally tally_entries(const ShortRows &matrix, int block, Count block_row, Team team) {
  const int parts = std::max(team.size / block, 1);
  Count entries = 0, recurring = 0;
  team.share(Span{0, block * parts}, [&](CsrIndex t) {
    const Count i = block_row * block + t / parts;
    const Span span = part_of(matrix.short_row(i), int(t % parts), parts), later = matrix.short_row(i + block);
    if (span.size() == 0) return;
    entries += span.size();
    CsrIndex l = lower_bound(matrix.column, later, Count(matrix.column[span.begin]) + block);
    for (CsrIndex k = span.begin; k < span.end; ++k) {
      const Count shifted = Count(matrix.column[k]) + block;
      while (l < later.end && matrix.column[l] < shifted) ++l;
      recurring += l < later.end && matrix.column[l] == shifted;
    }
  });
  return {team.sum(entries), 0, team.sum(recurring)};
}

// Up to `most`. The lanes divide the block columns as they would the first row.
SLANT_HD Count count_blocks(const ShortRows &matrix, int block, Count block_row, Count most, Team team) {
  const Span first_row = matrix.short_row(block_row * block);
  const auto boundary = [&](int lane) {
    if (lane == 0) return Index(0);
    const CsrIndex k = part_of(first_row, lane, team.size).begin;
    return k < first_row.end ? matrix.column[k] / block : std::numeric_limits<Index>::max();
  };
  const auto any = [](Count, Index) { return true; };
  Count blocks = 0;
  for (Index j = boundary(team.lane), end = boundary(team.lane + 1); j < end && blocks < most; ++j, ++blocks) {
    j = next_block(matrix, block, block_row, j, any);
    if (j < 0 || j >= end) break;
  }
  return std::min(team.sum(blocks), most);
}

SLANT_HD Tally tally_block_row(const ShortRows &matrix, int block, Count block_row, Team team) {
  const Count each = Count(block) * block;
  Tally tally = tally_entries(matrix, block, block_row, team);
  tally.positions = each * count_blocks(matrix, block, block_row, 4 * tally.entries / each + 1, team);
  return tally;
}

// One tally for each block size in [smallest, largest].
std::vector<Tally> tally_samples(const Executor &exec, const ShortRows &matrix, int smallest, int largest) {
  auto tallies = Buffer<Tally>::zeros(exec, largest - smallest + 1);
  Tally *const total = tallies.data();
  for_each_team(
      exec, tallies.size() * kSampledBlockRows, kLargestTeam, SLANT_LAMBDA(Count t, Team team) {
        const int block = smallest + int(t / kSampledBlockRows);
        // Large blocks have more rows each, so fewer of them make as good a sample.
        const Count block_rows = ceil_div(matrix.rows, block), sample = t % kSampledBlockRows;
        const Count samples = std::min(block_rows, ceil_div(kSampledBlockRows, ceil_div(block, 8)));
        if (sample >= samples) return;
        const Tally tally = tally_block_row(matrix, block, sampled_row(sample, samples, block_rows), team);
        if (team.lane > 0) return;
        Tally &sum = total[block - smallest];
        atomic_add(&sum.entries, tally.entries);
        atomic_add(&sum.positions, tally.positions);
        atomic_add(&sum.recurring, tally.recurring);
      });
  return tallies.to_host();
}

} // namespace

double block_fill(const Executor &exec, const ShortRows &matrix, int block) {
  return tally_samples(exec, matrix, block, block)[0].fill();
}

int detect_block_size(const Executor &exec, const ShortRows &matrix) {
  const std::vector<Tally> tallies = tally_samples(exec, matrix, 1, kLargestDetectedBlock);
  const auto tally = [&](int block) { return tallies[block - 1]; };

  int fullest = 2; // a divisor of the true size is as full, so the larger size wins a tie
  for (int block = 3; block <= kLargestDetectedBlock; ++block)
    if (tally(block).fill() >= tally(fullest).fill()) fullest = block;
  if (tally(fullest).fill() >= kDenseFill) return fullest;

  double most_periodic = 0;
  for (const Tally &each : tallies) most_periodic = std::max(most_periodic, each.periodicity());
  for (int block = 1; block <= kLargestDetectedBlock && most_periodic >= kPeriodic; ++block)
    if (tally(block).periodicity() >= most_periodic - kPeriodTie) return block;

  return tally(fullest).fill() >= kUsableFill ? fullest : 1;
}

} // namespace slant
