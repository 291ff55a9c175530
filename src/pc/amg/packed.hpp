// A matrix of the hierarchy in the form that the cycle multiplies by. All of it is collective.
#pragma once

#include "distributed/exchange.hpp"
#include "distributed/matrix.hpp"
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

  void apply(Operation operation, const Product &product);
  // Of the corner.
  Format format() const { return sides_[0].corner->format(); }
  // Null unless it keeps that copy.
  const Csr *kept_corner() const { return kept_ ? &kept_->view() : nullptr; }
  Count entries() const { return entries_; }
  Count bytes() const;

private:
  struct Side {
    std::unique_ptr<Operator> corner;
    std::optional<Exchange> exchange;
  };

  Executor exec_;
  Count entries_;
  std::optional<Corner> kept_;
  std::vector<Side> sides_; // the matrix, and perhaps its transpose
};

} // namespace slant::amg
