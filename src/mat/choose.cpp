#include "core/vectors.hpp"
#include "mat/csr/csr_operator.hpp"
#include "mat/diagonal/diagonal_operator.hpp"
#include "mat/sliced/sliced_operator.hpp"
#include "mat/zero_columns.hpp"
#include "sparse/blocks.hpp"

namespace slant {
namespace {

// Whether diagonals pay depends on how well their values compress, so each update may change the format. Their rival
// is a format that suits any pattern.
class ChosenOperator : public Operator {
public:
  ChosenOperator(const Executor &exec, const Csr &matrix, const OperatorSettings &settings)
      : exec_(exec), rows_(matrix.rows), settings_(settings),
        reason_(matrix.entries > 0 ? "requested" : "there are no entries") {
    const bool is_csr = settings.format == Format::Csr || matrix.entries == 0;
    if (is_csr) settings_.block = 1;
    if (is_csr) return;
    if (settings.block == OperatorSettings::kDetectBlock) settings_.block = detect_block_size(exec, ShortRows(matrix));
    if (settings.format == Format::Auto || settings.format == Format::Sliced) {
      const SlicedEstimate slices = estimate_slices(exec, matrix, settings_.block, settings.precision);
      sliced_block_ = slices.block;
      rival_ = {Format::Sliced, slices.bytes_per_entry};
    }
    if (settings.format != Format::Sliced)
      diagonal_ = std::make_unique<DiagonalOperator>(exec, matrix, settings_, rival_);
  }

  void update(const Csr &matrix) override {
    if (diagonal_) diagonal_->update(matrix);
    if (is_diagonal()) general_.reset();
    else update_general(matrix);
    const bool has_holes = is_diagonal() || sliced_block_ > 1;
    zero_columns_.reset();
    if (has_holes && settings_.propagates_nan) zero_columns_.emplace(exec_, matrix);
  }

  void apply(const Product &product) override {
    const int count = product.vectors.count;
    if (count == 1) return apply_to_group(product);
    for (int first = 0; first < count; first += kGroupVectors)
      apply_to_group(product.of_vectors(first, std::min(kGroupVectors, count - first)));
  }

  Format format() const override { return chosen().format(); }
  Count bytes() const override { return chosen().bytes() + (zero_columns_ ? zero_columns_->bytes() : 0); }

  Description describe() const override {
    if (is_diagonal()) return diagonal_->describe();
    return {format(), settings_.block, diagonal_ ? diagonal_->describe().reason : reason_,
            general_->describe().contents};
  }

private:
  bool is_diagonal() const { return diagonal_ && diagonal_->pays(); }
  Operator &chosen() const { return is_diagonal() ? *diagonal_ : *general_; }

  void update_general(const Csr &matrix) {
    if (!general_ && rival_.format == Format::Csr)
      general_ = std::make_unique<CsrOperator>(exec_, matrix, settings_.borrows_csr);
    if (!general_) general_ = std::make_unique<SlicedOperator>(exec_, matrix, sliced_block_, settings_.precision);
    general_->update(matrix);
  }

  void apply_to_group(const Product &product) {
    if (!zero_columns_ || zero_columns_->are_absent()) return chosen().apply(product);
    chosen().apply(product.unfused());
    zero_columns_->add_product(product);
    finish_in_second_pass(exec_, rows_, product);
  }

  Executor exec_;
  Index rows_;
  OperatorSettings settings_;
  const char *reason_; // if diagonals were not tried
  Rival rival_{Format::Csr, 0};
  int sliced_block_ = 1;
  std::unique_ptr<DiagonalOperator> diagonal_;
  std::unique_ptr<Operator> general_;
  std::optional<ZeroColumns> zero_columns_;
};

} // namespace

const char *name_of(Format format) {
  static const char *const names[] = {"auto", "DIA", "BRCSD-I", "BRCSD-II", "CSR", "indexed", "sliced"};
  return names[int(format)];
}

std::unique_ptr<Operator> make_operator(const Executor &exec, const Csr &matrix, const OperatorSettings &settings) {
  auto made = std::make_unique<ChosenOperator>(exec, matrix, settings);
  made->update(matrix);
  return made;
}

} // namespace slant
