#include "mat/diagonal/dictionaries.hpp"

#include "mat/diagonal/dictionary_ops.hpp"
#include "sparse/blocks.hpp"

#include <algorithm>

namespace slant {
namespace {

constexpr Index kLargestCode = 255;
constexpr Index kSlotsPerCode = 16;        // keeps a dictionary small beside its diagonal
constexpr Count kDictionarySamples = 4096; // overflows the set of a varying diagonal, even one that few rows have

} // namespace

Dictionaries::Dictionaries(const Executor &exec, const Layout &layout) : exec_(exec) {
  Index buckets = 0, values = 0;
  for (const Layout::Diagonal &diagonal : layout.diagonals) {
    const auto capacity = Index(std::min<Count>(kLargestCode, diagonal.slots / kSlotsPerCode - 1));
    Index bucket_count = 1;
    while (bucket_count < 2 * capacity) bucket_count *= 2;
    sets_.push_back({buckets, bucket_count, values, capacity});
    buckets += bucket_count;
    values += capacity + 1;
  }
  stored_sets_ = {exec, sets_};
  keys_ = Buffer<DictionariesView::Key>::zeros(exec, buckets);
  codes_ = Buffer<std::uint8_t>::zeros(exec, buckets);
  dictionary_ = Buffer<Scalar>::zeros(exec, values);
  counters_ = Buffer<Index>::zeros(exec, Count(sets_.size()) + 2);
}

DictionariesView Dictionaries::view() {
  Index *const flags = counters_.data() + sets_.size();
  return {stored_sets_.data(), keys_.data(), codes_.data(), dictionary_.data(), counters_.data(), flags, flags + 1};
}

void Dictionaries::sample(const ShortRows &matrix, const DiagonalListsView &lists) {
  const DictionariesView dictionaries = view();
  const Count block_rows = ceil_div(matrix.rows, lists.block), samples = std::min(block_rows, kDictionarySamples);
  for_each(
      exec_, samples * lists.block, SLANT_LAMBDA(Count t) {
        const auto on_member = [&](CsrIndex m, CsrIndex k) {
          if (k >= 0 && !is_zero(matrix.value[k])) insert(dictionaries, lists.diagonal[m], matrix.value[k]);
        };
        const auto on_remainder = [&](CsrIndex k) {
          if (!is_zero(matrix.value[k])) note_finding(dictionaries.nonzero_remainder);
        };
        lists.walk(matrix, sampled_row(t / lists.block, samples, block_rows), int(t % lists.block), on_member,
                   on_remainder);
      });
}

Codings Dictionaries::codings(bool *missed) {
  const std::vector<Index> counters = counters_.to_host();
  Codings codings{{}, counters[sets_.size()] != 0};
  for (std::size_t d = 0; d < sets_.size(); ++d) {
    const Index size = counters[d];
    codings.of_diagonal.push_back(size == 0                   ? Coding::Dropped
                                  : size == 1                 ? Coding::Constant
                                  : size <= sets_[d].capacity ? Coding::Coded
                                                              : Coding::Varying);
  }
  if (missed) *missed = counters.back() != 0;
  exec_.zero(view().missed, sizeof(Index));
  return codings;
}

} // namespace slant
