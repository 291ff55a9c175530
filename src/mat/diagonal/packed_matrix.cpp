#include "mat/diagonal/packed_matrix.hpp"

#include "mat/diagonal/kernels.hpp"
#include "sparse/blocks.hpp"

#include <algorithm>

namespace slant {

PackedMatrix::PackedMatrix(const Executor &exec, const Csr &csr, const PackSettings &settings)
    : exec_(exec), rows_(csr.rows), cols_(csr.cols), settings_(settings) {
  if (settings.format == Format::Csr || csr.entries == 0) {
    reason_for_csr_ = settings.format == Format::Csr ? "requested" : "there are no entries";
    return;
  }
  const ShortRows matrix(csr);
  const int block = settings.block == PackSettings::kDetectBlock ? detect_block_size(exec, matrix) : settings.block;
  long_rows_.emplace(exec, matrix);
  cost_.emplace(exec, matrix, block, long_rows_->entries());
  choice_ = choose_layout(find_diagonals(exec, matrix, block), block, cols_, settings.format, *cost_);
  lists_.emplace(exec, choice_.layout);
  remainder_entries_ = cost_->short_entries() - choice_.layout.covered_entries;
  if (remainder_entries_ > 0 && !choice_.layout.diagonals.empty())
    remainder_entries_ = count_remainder(exec, matrix, lists_->view());
  if (remainder_entries_ == 0) lists_->note_no_remainder();
}

void PackedMatrix::pack(const Csr &csr) {
  if (!lists_) return;
  const ShortRows matrix(csr);
  if (!settings_.compress || choice_.layout.diagonals.empty() || !pack_compressed(matrix)) pack_uncompressed(matrix);

  if (diagonals_ && keep_remainder_ && remainder_entries_ > 0) {
    if (!remainder_) remainder_.emplace(exec_, matrix, lists_->view());
    remainder_->fill(matrix, lists_->view());
  } else {
    remainder_.reset();
  }
  if (diagonals_) long_rows_->fill(matrix);
}

// A sample of rows suggests the codings, and packing checks them against every value. A wrong guess costs a second
// pass, as the first leaves complete dictionaries. That pass fails only if two complex values share a hash.
bool PackedMatrix::pack_compressed(const ShortRows &matrix) {
  Dictionaries dictionaries(exec_, choice_.layout);
  dictionaries.sample(matrix, lists_->view());
  Codings codings = dictionaries.codings();
  for (int pass = 0; pass < 2; ++pass) {
    if (!arrange(codings, &dictionaries)) return true;
    diagonals_->fill(matrix, lists_->view(), &dictionaries);
    bool missed = false;
    codings = dictionaries.codings(&missed);
    if (missed) continue;
    // The sample may have seen only zeros in the remainder, so CSR gets one more chance.
    const auto needs_dictionary = [](Coding coding) { return coding == Coding::Constant || coding == Coding::Coded; };
    if (arrange(codings, &dictionaries) &&
        std::any_of(codings.of_diagonal.begin(), codings.of_diagonal.end(), needs_dictionary))
      diagonals_->set_dictionary(dictionaries.take_dictionary());
    return true;
  }
  return false;
}

void PackedMatrix::pack_uncompressed(const ShortRows &matrix) {
  const Codings codings{std::vector<Coding>(choice_.layout.diagonals.size(), Coding::Varying), true};
  if (arrange(codings, nullptr) && !codings.of_diagonal.empty()) diagonals_->fill(matrix, lists_->view(), nullptr);
}

// Makes room for diagonals with these codings, keeping the storage if it fits. Returns false if CSR is better.
bool PackedMatrix::arrange(const Codings &codings, const Dictionaries *dictionaries) {
  const double cost = cost_->compressed(choice_.layout, codings, remainder_entries_);
  if (settings_.format == Format::Auto && cost > cost_->csr()) {
    reason_for_csr_ = "diagonals do not pay: " + rounded(cost) + " bytes per nonzero against " + rounded(cost_->csr());
    diagonals_.reset();
    return false;
  }
  keep_remainder_ = codings.keep_remainder;
  if (!diagonals_ || diagonals_->codings() != codings.of_diagonal)
    diagonals_.emplace(exec_, choice_.layout, codings.of_diagonal, dictionaries);
  return true;
}

void PackedMatrix::multiply(Operation operation, const Product &product) {
  const DiagonalsView view = diagonals_->view(rows_, cols_, lists_->view());
  const RemainderView remainder = remainder_ ? remainder_->view() : RemainderView{};
  if (operation != Operation::Plain) {
    if (!product.addend) exec_.zero(product.y, cols_ * sizeof(Scalar));
    else if (product.addend != product.y) exec_.copy(product.y, product.addend, cols_ * sizeof(Scalar));
    if (!choice_.layout.diagonals.empty()) SLANT_RUN(exec_, scatter, view, operation, product.x, product.y);
    if (remainder_) remainder_->scatter(operation, product.x, product.y);
  } else if (choice_.layout.diagonals.empty() && remainder_ && !remainder.block_row) {
    SLANT_RUN(exec_, multiply, remainder, product);
  } else {
    SLANT_RUN(exec_, multiply, view, remainder, product);
  }
  long_rows_->add_product(operation, product.x, product.y);
}

Count PackedMatrix::bytes() const {
  if (!diagonals_) return 0;
  return lists_->bytes() + diagonals_->bytes() + long_rows_->bytes() + (remainder_ ? remainder_->bytes() : 0);
}

std::string PackedMatrix::contents() const {
  if (!diagonals_) return {};
  const auto count = [&](Coding coding) {
    return std::to_string(std::count(diagonals_->codings().begin(), diagonals_->codings().end(), coding));
  };
  std::string text =
      std::to_string(choice_.layout.segments()) + " segment(s); " +
      (block() > 1 ? "positions on block diagonals: " : "diagonals: ") + count(Coding::Varying) + " varying, " +
      count(Coding::Constant) + " constant, " + count(Coding::Coded) + " coded, " + count(Coding::Dropped) +
      " dropped; remainder: " + std::to_string((remainder_ ? remainder_entries_ : 0) + long_rows_->entries()) +
      " entries";
  if (remainder_ && remainder_->view().block > 1) text += " in indexed blocks";
  return text;
}

} // namespace slant
