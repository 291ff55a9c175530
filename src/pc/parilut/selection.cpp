// Each round takes two splitters from a sample, close on either side of the rank, and goes on with the part that holds
// it. The splitters' own values are parts of their own, so a round shrinks the search even if most keys are equal.
#include "pc/parilut/selection.hpp"

#include "core/reduce.hpp"
#include "sparse/blocks.hpp"

#include <functional>

namespace slant {
namespace {

constexpr Count kSample = 4096;
constexpr Count kMargin = 96; // three standard deviations of a rank within the sample

Key nth_largest(std::vector<Key> &keys, Count rank) {
  const auto wanted = keys.begin() + std::clamp<Count>(rank, 0, Count(keys.size()) - 1);
  std::nth_element(keys.begin(), wanted, keys.end(), std::greater<>());
  return *wanted;
}

std::vector<Key> sample_of(const Executor &exec, const Key *keys, Count n) {
  const Count size = std::min(n, kSample);
  const auto sample = tabulate<Key>(
      exec, size, SLANT_LAMBDA(Count s) { return keys[sampled_row(s, size, n)]; });
  return sample.to_host();
}

// Five parts, by descending key: above `high`, equal to it, between the two, equal to `low`, and below that.
struct Splitters {
  static constexpr int kParts = 5;
  Key high, low;

  SLANT_HD int part_of(Key key) const { return key > high ? 0 : key == high ? 1 : key > low ? 2 : key == low ? 3 : 4; }
};

Totals<Count, Splitters::kParts> count_parts(const Executor &exec, const Key *keys, Count n, Splitters splitters) {
  return sum_of(
      exec, n, SLANT_LAMBDA(Count k) {
        const int own = splitters.part_of(keys[k]);
        return Totals<Count, Splitters::kParts>{{own == 0, own == 1, own == 2, own == 3, own == 4}};
      });
}

Buffer<Key> keys_of_part(const Executor &exec, const Key *keys, Count n, Splitters splitters, int part) {
  const Buffer<Index> chosen = select(
      exec, n, SLANT_LAMBDA(Count k) { return splitters.part_of(keys[k]) == part; });
  return gathered(exec, keys, chosen);
}

} // namespace

Key select_by_rank(const Executor &exec, const Key *keys, Count n, Count rank) {
  std::vector<Key> sample = sample_of(exec, keys, n);
  if (n <= kSample) return nth_largest(sample, rank);
  const Count centre = rank * kSample / n;
  const Splitters splitters{nth_largest(sample, centre - kMargin), nth_largest(sample, centre + kMargin)};
  const auto sizes = count_parts(exec, keys, n, splitters);
  int part = 0;
  for (; rank >= sizes[part]; ++part) rank -= sizes[part];
  if (part % 2) return part == 1 ? splitters.high : splitters.low;
  const Buffer<Key> rest = keys_of_part(exec, keys, n, splitters, part);
  return select_by_rank(exec, rest.data(), rest.size(), rank);
}

} // namespace slant
