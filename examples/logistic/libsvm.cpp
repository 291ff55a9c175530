#include "libsvm.hpp"

#include <algorithm>
#include <cmath>

namespace {

constexpr std::size_t kBatchNumbers = 1 << 16;
constexpr double kLargestValue = 1e50; // conjugate gradients form fourth powers
constexpr std::string_view kQuery = "qid:";

} // namespace

Examples LibsvmReader::ReadBatch() {
  Examples batch;
  while (batch.label.size() + batch.value.size() < kBatchNumbers && scanner_.NextLine()) {
    batch.label.push_back(ReadLabel());
    ReadEntries();
    for (const auto &[feature, value] : entries_) {
      if (value == 0 || feature >= kept_features_) continue;
      batch.feature.push_back(feature);
      batch.value.push_back(value);
    }
    batch.start.push_back(PetscInt(batch.value.size()));
    if (!entries_.empty()) features_ = std::max(features_, entries_.back().first + 1);
  }
  return batch;
}

Label LibsvmReader::ReadLabel() {
  const std::string_view word = scanner_.NextWord();
  if (const std::optional<Label> label = ToInteger(word)) return *label;
  if (ToNumber<double>(word))
    scanner_.Fail("the label " + Quoted(word) + " names no class; it must be an integer of 32 bits");
  scanner_.Fail(Quoted(word) + " is not a label; a line holds one integer, and then INDEX:VALUE for each feature");
}

void LibsvmReader::ReadEntries() {
  entries_.clear();
  std::string_view word = scanner_.NextWord();
  if (word.substr(0, kQuery.size()) == kQuery) word = scanner_.NextWord(); // SVMlight's, for ranking
  for (; !word.empty(); word = scanner_.NextWord()) entries_.push_back(ParseEntry(word));

  const auto is_out_of_order = [](const Entry &a, const Entry &b) { return a.first >= b.first; };
  if (std::adjacent_find(entries_.begin(), entries_.end(), is_out_of_order) == entries_.end()) return;
  std::sort(entries_.begin(), entries_.end());
  const auto twin = std::adjacent_find(entries_.begin(), entries_.end(), is_out_of_order);
  if (twin != entries_.end()) scanner_.Fail("the index " + std::to_string(twin->first + first_index_) + " comes twice");
}

LibsvmReader::Entry LibsvmReader::ParseEntry(std::string_view word) const {
  const std::size_t colon = word.find(':');
  if (colon == std::string_view::npos) scanner_.Fail(Quoted(word) + " is not of the form INDEX:VALUE");
  const std::optional<int> index = ToInteger(word.substr(0, colon));
  const std::optional<double> value = ToNumber<double>(word.substr(colon + 1));
  if (index == 0 && first_index_ == 1)
    scanner_.Fail("indices start at 1; give -zero_based for a file that counts from 0, as scikit-learn's do");
  if (!index || *index < first_index_ || *index - first_index_ >= kMostFeatures)
    scanner_.Fail("the index of " + Quoted(word) + " must be an integer from " + std::to_string(first_index_) + " to " +
                  std::to_string(kMostFeatures - 1 + first_index_));
  if (!value || std::abs(*value) > kLargestValue)
    scanner_.Fail("the value of " + Quoted(word) + " must be a number from -1e50 to 1e50");
  return {*index - first_index_, *value};
}
