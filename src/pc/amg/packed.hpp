// A matrix of the hierarchy in the form that the cycle multiplies by.
#pragma once

#include "mat/operator.hpp"
#include "pc/amg/settings.hpp"

namespace slant::amg {

class Packed {
public:
  // The transpose is packed too if the settings ask for it.
  Packed(const Context &context, const Csr &matrix, int block, Format format) : entries_(matrix.entries) {
    const OperatorSettings settings{format, block, true, context.settings.precision};
    plain_ = make_operator(context.exec, matrix, settings);
    if (context.settings.transposes) transposed_ = make_operator(context.exec, Operation::Transposed, matrix, settings);
  }

  void update(const Csr &matrix) {
    plain_->update(matrix);
    if (transposed_) transposed_->update(matrix);
  }

  Operator &operator[](Operation operation) const { return operation == Operation::Plain ? *plain_ : *transposed_; }
  Count entries() const { return entries_; }
  Count bytes() const { return plain_->bytes() + (transposed_ ? transposed_->bytes() : 0); }

private:
  Count entries_;
  std::unique_ptr<Operator> plain_, transposed_;
};

// For matrices that come from aggregates, in which a search for diagonals would find none.
inline constexpr Format kIrregular = Format::Sliced;

} // namespace slant::amg
