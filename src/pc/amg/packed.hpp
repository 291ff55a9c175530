// A matrix of the hierarchy in the form that the cycle multiplies by.
#pragma once

#include "mat/operator.hpp"
#include "pc/amg/settings.hpp"

namespace slant::amg {

class Packed {
public:
  // The transpose is packed too if the settings ask for it. With `borrows`, the matrix must outlive a copy in CSR.
  Packed(const Context &context, const Csr &matrix, int block, Format format, bool borrows = false)
      : entries_(matrix.entries) {
    const bool is_small = context.exec.on_device() && matrix.entries < kLeastPackedEntries;
    // The diagonals of a scalar stencil are quicker in full precision than slices are in single.
    const Precision precision = format == Format::Auto && block == 1 ? Precision::Full : context.settings.precision;
    const OperatorSettings settings{is_small ? Format::Csr : format, block, true, precision, borrows};
    plain_ = make_operator(context.exec, matrix, settings);
    if (context.settings.transposes) transposed_ = make_operator(context.exec, Operation::Transposed, matrix, settings);
  }

  void update(const Csr &matrix) {
    plain_->update(matrix);
    if (transposed_) transposed_->update(matrix);
  }

  Operator &operator[](Operation operation) const { return operation == Operation::Plain ? *plain_ : *transposed_; }
  Format format() const { return plain_->format(); }
  Count entries() const { return entries_; }
  Count bytes() const { return plain_->bytes() + (transposed_ ? transposed_->bytes() : 0); }

private:
  // A GPU's product with fewer takes little longer than its launch, so a solve would not repay a better format.
  static constexpr Count kLeastPackedEntries = 1 << 21;

  Count entries_;
  std::unique_ptr<Operator> plain_, transposed_;
};

} // namespace slant::amg
