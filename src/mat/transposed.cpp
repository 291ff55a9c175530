#include "mat/operator.hpp"
#include "sparse/transpose.hpp"

namespace slant {
namespace {

// Scattering along the rows would save this copy, but takes atomic additions, which are slow and round differently on
// each run.
class TransposedOperator final : public Operator {
public:
  TransposedOperator(const Executor &exec, const Csr &matrix, OperatorSettings settings, bool conjugates)
      : transpose_(exec, matrix), conjugates_(conjugates) {
    settings.borrows_csr = false;
    packed_ = make_operator(exec, transpose_.pattern().with_values(values_of(matrix).data()), settings);
  }

  void update(const Csr &matrix) override {
    packed_->update(transpose_.pattern().with_values(values_of(matrix).data()));
  }
  void apply(const Product &product) override { packed_->apply(product); }

  Format format() const override { return packed_->format(); }
  Count bytes() const override { return transpose_.bytes() + packed_->bytes(); }
  Description describe() const override { return packed_->describe(); }

private:
  Buffer<Scalar> values_of(const Csr &matrix) const { return transpose_.values_of(matrix, conjugates_); }

  Transpose transpose_;
  bool conjugates_;
  std::unique_ptr<Operator> packed_;
};

} // namespace

std::unique_ptr<Operator> make_operator(const Executor &exec, Operation operation, const Csr &matrix,
                                        const OperatorSettings &settings) {
  if (operation == Operation::Plain) return make_operator(exec, matrix, settings);
  return std::make_unique<TransposedOperator>(exec, matrix, settings, operation == Operation::Hermitian);
}

} // namespace slant
