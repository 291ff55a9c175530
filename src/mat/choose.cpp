#include "mat/csr/csr_operator.hpp"
#include "mat/diagonal/diagonal_operator.hpp"
#include "mat/sliced/sliced_operator.hpp"
#include "sparse/blocks.hpp"

namespace slant {
namespace {

// Whether diagonals pay depends on how well their values compress, so each update may change the format. Their rival
// is a format that suits any pattern.
class ChosenOperator : public Operator {
public:
  ChosenOperator(const Executor &exec, const Csr &matrix, const OperatorSettings &settings)
      : exec_(exec), settings_(settings), reason_(matrix.entries > 0 ? "requested" : "there are no entries") {
    const bool is_csr = settings.format == Format::Csr || matrix.entries == 0;
    if (is_csr) settings_.block = 1;
    if (is_csr) return;
    if (settings.block == OperatorSettings::kDetectBlock) settings_.block = detect_block_size(exec, ShortRows(matrix));
    if (settings.format == Format::Auto || settings.format == Format::Sliced) {
      const SlicedEstimate slices = estimate_slices(exec, matrix, settings_.block, settings.precision);
      sliced_block_ = slices.block;
      rival_ = {Format::Sliced, slices.bytes_per_entry};
    }
    if (settings.format != Format::Sliced) diagonal_.emplace(exec, matrix, settings_, rival_);
  }

  void update(const Csr &matrix) override {
    if (diagonal_) diagonal_->update(matrix);
    if (is_diagonal()) return general_.reset();
    if (!general_ && rival_.format == Format::Csr)
      general_ = std::make_unique<CsrOperator>(exec_, matrix, settings_.borrows_csr);
    if (!general_) general_ = std::make_unique<SlicedOperator>(exec_, matrix, sliced_block_, settings_.precision);
    general_->update(matrix);
  }

  void apply(const Product &product) override {
    Operator &chosen = is_diagonal() ? *diagonal_ : *general_;
    const int count = product.vectors.count;
    if (count == 1) return chosen.apply(product);
    for (int first = 0; first < count; first += kGroupVectors)
      chosen.apply(product.of_vectors(first, std::min(kGroupVectors, count - first)));
  }

  Format format() const override { return is_diagonal() ? diagonal_->format() : general_->format(); }
  Count bytes() const override { return is_diagonal() ? diagonal_->bytes() : general_->bytes(); }

  Description describe() const override {
    if (is_diagonal()) return diagonal_->describe();
    return {format(), settings_.block, diagonal_ ? diagonal_->describe().reason : reason_,
            general_->describe().contents};
  }

private:
  bool is_diagonal() const { return diagonal_ && diagonal_->pays(); }

  Executor exec_;
  OperatorSettings settings_;
  const char *reason_; // if diagonals were not tried
  Rival rival_{Format::Csr, 0};
  int sliced_block_ = 1;
  std::optional<DiagonalOperator> diagonal_;
  std::unique_ptr<Operator> general_;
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
