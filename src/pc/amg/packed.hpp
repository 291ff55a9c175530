// A matrix of the hierarchy in the form that the cycle multiplies by. All of it is collective.
#pragma once

#include "distributed/share.hpp"
#include "pc/amg/settings.hpp"

#include <optional>

namespace slant::amg {

class Packed {
public:
  // For a matrix with blocks of one entry. The transpose is packed too if the context asks for it. If the
  // settings allow borrowing, it borrows a matrix that is all corner, and keeps a copy of the corner of any other.
  Packed(const Context &context, const DistributedView &matrix, Exchange::Ghosts ghosts, OperatorSettings settings);

  // For the same pattern.
  void update(const DistributedView &matrix);

  ShareOperator &as(Operation operation) { return operation == Operation::Plain ? *plain_ : *transposed_; }
  void apply(Operation operation, const Product &product) { as(operation).apply(product); }
  // Of the corner.
  Format format() const { return plain_->corner().format(); }
  // Null unless it keeps that copy.
  const Csr *kept_corner() const { return kept_ ? &kept_->view() : nullptr; }
  Count entries() const { return entries_; }
  Count bytes() const;

private:
  Executor exec_;
  Count entries_;
  std::optional<Corner> kept_;
  std::optional<ShareOperator> plain_, transposed_;
};

} // namespace slant::amg
