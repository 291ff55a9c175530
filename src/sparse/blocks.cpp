#include "sparse/blocks.hpp"

#include "core/parallel.hpp"

#include <algorithm>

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

SLANT_HD Tally tally_block_row(const ShortRows &matrix, int block, Count block_row) {
  Tally tally{0, 0, 0};
  for (Count i = block_row * block; i < (block_row + 1) * block; ++i) {
    const Span span = matrix.short_row(i), later = matrix.short_row(i + block);
    tally.entries += span.size();
    for (CsrIndex k = span.begin, l = later.begin; k < span.end; ++k) {
      const Count shifted = Count(matrix.column[k]) + block;
      while (l < later.end && matrix.column[l] < shifted) ++l;
      tally.recurring += l < later.end && matrix.column[l] == shifted;
    }
  }
  const auto any = [](Count, Index) { return true; };
  for (Index j = next_block(matrix, block, block_row, 0, any); j >= 0 && tally.positions <= 4 * tally.entries;
       j = next_block(matrix, block, block_row, j + 1, any))
    tally.positions += Count(block) * block;
  return tally;
}

// One tally for each block size in [smallest, largest].
std::vector<Tally> tally_samples(const Executor &exec, const ShortRows &matrix, int smallest, int largest) {
  auto tallies = Buffer<Tally>::zeros(exec, largest - smallest + 1);
  Tally *const total = tallies.data();
  for_each(
      exec, tallies.size() * kSampledBlockRows, SLANT_LAMBDA(Count t) {
        const int block = smallest + int(t / kSampledBlockRows);
        // Large blocks have more rows each, so fewer of them make as good a sample.
        const Count block_rows = ceil_div(matrix.rows, block), sample = t % kSampledBlockRows;
        const Count samples = std::min(block_rows, ceil_div(kSampledBlockRows, ceil_div(block, 8)));
        if (sample >= samples) return;
        const Tally tally = tally_block_row(matrix, block, sampled_row(sample, samples, block_rows));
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
