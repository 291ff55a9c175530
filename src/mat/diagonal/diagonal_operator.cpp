#include "mat/diagonal/diagonal_operator.hpp"

#include "core/vectors.hpp"
#include "mat/diagonal/kernels.hpp"

#include <algorithm>

namespace slant {

DiagonalOperator::DiagonalOperator(const Executor &exec, const Csr &csr, const OperatorSettings &settings, Rival rival)
    : exec_(exec), rows_(csr.rows), cols_(csr.cols), settings_(settings), rival_(rival),
      long_rows_(exec, ShortRows(csr)), cost_(exec, ShortRows(csr), settings.block, long_rows_.entries()) {
  const ShortRows matrix(csr);
  const int block = settings.block;
  const DiagonalRuns found = find_diagonals(exec, matrix, block);
  if (!can_beat_rival(cost_.at_best(found), "at best ")) return;
  choice_ = choose_layout(found, block, cols_, settings.format, cost_, rival);
  lists_.emplace(exec, choice_.layout);
  remainder_entries_ = cost_.short_entries() - choice_.layout.covered_entries;
  if (remainder_entries_ > 0 && !choice_.layout.diagonals.empty())
    remainder_entries_ = count_remainder(exec, matrix, lists_->view());
  if (remainder_entries_ == 0) lists_->note_no_remainder();
}

bool DiagonalOperator::can_beat_rival(double cost, const std::string &qualifier) {
  if (settings_.format != Format::Auto || cost <= rival_.cost) return true;
  reason_for_rival_ =
      "diagonals do not pay: " + qualifier + rounded(cost) + " bytes per nonzero against " + rounded(rival_.cost);
  return false;
}

void DiagonalOperator::update(const Csr &csr) {
  if (!lists_) return;
  const ShortRows matrix(csr);
  if (!settings_.compress || choice_.layout.diagonals.empty() || !pack_compressed(matrix)) pack_uncompressed(matrix);

  if (diagonals_ && keep_remainder_ && remainder_entries_ > 0) {
    if (!remainder_) remainder_.emplace(exec_, matrix, lists_->view());
    remainder_->fill(matrix, lists_->view());
  } else {
    remainder_.reset();
  }
  if (diagonals_) long_rows_.fill(matrix);
}

// A sample of rows suggests the codings, and packing checks them against every value. A wrong guess costs a second
// pass, as the first leaves complete dictionaries. That pass fails only if two complex values share a hash.
bool DiagonalOperator::pack_compressed(const ShortRows &matrix) {
  Dictionaries dictionaries(exec_, choice_.layout);
  dictionaries.sample(matrix, lists_->view());
  Codings codings = dictionaries.codings();
  for (int pass = 0; pass < 2; ++pass) {
    if (!arrange(codings, &dictionaries)) return true;
    diagonals_->fill(matrix, lists_->view(), &dictionaries);
    bool missed = false;
    codings = dictionaries.codings(&missed);
    if (missed) continue;
    // The sample may have seen only zeros in the remainder, so the rival gets one more chance.
    const auto needs_dictionary = [](Coding coding) { return coding == Coding::Constant || coding == Coding::Coded; };
    if (arrange(codings, &dictionaries) &&
        std::any_of(codings.of_diagonal.begin(), codings.of_diagonal.end(), needs_dictionary))
      diagonals_->set_dictionary(dictionaries.take_dictionary());
    return true;
  }
  return false;
}

void DiagonalOperator::pack_uncompressed(const ShortRows &matrix) {
  const Codings codings{std::vector<Coding>(choice_.layout.diagonals.size(), Coding::Varying), true};
  if (arrange(codings, nullptr) && !codings.of_diagonal.empty()) diagonals_->fill(matrix, lists_->view(), nullptr);
}

// Makes room for diagonals with these codings, keeping the storage if it fits. Returns false if the rival is better.
bool DiagonalOperator::arrange(const Codings &codings, const Dictionaries *dictionaries) {
  if (!can_beat_rival(cost_.compressed(choice_.layout, codings, remainder_entries_), "")) {
    diagonals_.reset();
    return false;
  }
  keep_remainder_ = codings.keep_remainder;
  if (!diagonals_ || diagonals_->codings() != codings.of_diagonal)
    diagonals_.emplace(exec_, choice_.layout, codings.of_diagonal, dictionaries);
  return true;
}

void DiagonalOperator::apply(const Product &product) {
  const DiagonalsView view = diagonals_->view(rows_, cols_, lists_->view());
  const RemainderView remainder = remainder_ ? remainder_->view() : RemainderView{};
  const bool is_all_remainder = choice_.layout.diagonals.empty() && remainder_ && !remainder.block_row;
  const bool is_one_pass = long_rows_.entries() == 0 &&
                           (is_all_remainder || !remainder_ || (exec_.on_device() && device::has_few_rows(rows_)));
  const Product first_pass = is_one_pass ? product : product.unfused();
  if (is_all_remainder) SLANT_RUN(exec_, multiply, remainder, first_pass);
  else SLANT_RUN(exec_, multiply, view, remainder, first_pass);
  if (is_one_pass) return;
  long_rows_.add_product(product);
  finish_in_second_pass(exec_, rows_, product);
}

Count DiagonalOperator::bytes() const {
  if (!diagonals_) return 0;
  return lists_->bytes() + diagonals_->bytes() + long_rows_.bytes() + (remainder_ ? remainder_->bytes() : 0);
}

Description DiagonalOperator::describe() const {
  const int block = choice_.layout.block;
  if (!diagonals_) return {rival_.format, block, reason_for_rival_, {}};
  const auto count = [&](Coding coding) {
    return std::to_string(std::count(diagonals_->codings().begin(), diagonals_->codings().end(), coding));
  };
  std::string text =
      std::to_string(choice_.layout.segments()) + " segment(s); " +
      (block > 1 ? "positions on block diagonals: " : "diagonals: ") + count(Coding::Varying) + " varying, " +
      count(Coding::Constant) + " constant, " + count(Coding::Coded) + " coded, " + count(Coding::Dropped) +
      " dropped; remainder: " + std::to_string((remainder_ ? remainder_entries_ : 0) + long_rows_.entries()) +
      " entries";
  if (remainder_ && remainder_->view().block > 1) text += " in indexed blocks";
  return {choice_.format, block, choice_.reason, text};
}

} // namespace slant
