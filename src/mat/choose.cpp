#include "mat/csr/csr_operator.hpp"
#include "mat/diagonal/diagonal_operator.hpp"

namespace slant {
namespace {

// Whether diagonals pay depends on how well their values compress, so each update may change the format.
class ChosenOperator : public Operator {
public:
  ChosenOperator(const Executor &exec, const Csr &matrix, const OperatorSettings &settings)
      : exec_(exec), settings_(settings) {
    if (settings.format != Format::Csr && matrix.entries > 0) diagonal_.emplace(exec, matrix, settings);
  }

  void update(const Csr &matrix) override {
    if (diagonal_) diagonal_->update(matrix);
    if (is_diagonal()) return csr_.reset();
    if (!csr_) csr_.emplace(exec_, matrix, settings_.borrows_csr);
    csr_->update(matrix);
  }

  void apply(const Product &product) override { is_diagonal() ? diagonal_->apply(product) : csr_->apply(product); }

  Format format() const override { return chosen().format(); }
  Count bytes() const override { return chosen().bytes(); }

  Description describe() const override {
    if (diagonal_) return diagonal_->describe();
    return {Format::Csr, 1, settings_.format == Format::Csr ? "requested" : "there are no entries", {}};
  }

private:
  bool is_diagonal() const { return diagonal_ && diagonal_->format() != Format::Csr; }
  const Operator &chosen() const { return is_diagonal() ? static_cast<const Operator &>(*diagonal_) : *csr_; }

  Executor exec_;
  OperatorSettings settings_;
  std::optional<DiagonalOperator> diagonal_;
  std::optional<CsrOperator> csr_;
};

} // namespace

const char *name_of(Format format) {
  static const char *const names[] = {"auto", "DIA", "BRCSD-I", "BRCSD-II", "CSR", "indexed"};
  return names[int(format)];
}

std::unique_ptr<Operator> make_operator(const Executor &exec, const Csr &matrix, const OperatorSettings &settings) {
  auto made = std::make_unique<ChosenOperator>(exec, matrix, settings);
  made->update(matrix);
  return made;
}

} // namespace slant
