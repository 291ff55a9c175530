#include "pc/amg/packed.hpp"

namespace slant::amg {

Packed::Packed(const Context &context, const DistributedView &matrix, Exchange::Ghosts ghosts,
               OperatorSettings settings)
    : exec_(context.exec), entries_(matrix.local.entries()), sides_(context.settings.transposes ? 2 : 1) {
  const bool has_ghosts = context.ranks.any(matrix.rows.ghost_points > 0 || matrix.cols.ghost_points > 0);
  Corner corner(exec_, matrix);
  settings.propagates_nan = false; // the smoother does
  // The diagonals of a scalar stencil are quicker in full precision than slices are in single. Those of blocks are not,
  // and the search for them is much of the setup.
  if (settings.format != Format::Auto || settings.block > 1) settings.precision = context.settings.precision;
  if (settings.format == Format::Auto && settings.precision == Precision::Single) settings.format = Format::Sliced;
  if (!repays_packing(exec_, corner.view(), settings.block)) settings.format = Format::Csr;

  Entries outside = has_ghosts ? outside_entries(exec_, matrix) : Entries();
  const bool crosses_ranks = has_ghosts && context.ranks.any(outside.size() > 0);
  Index rows = corner.view().rows, cols = corner.view().cols;
  Operation operation = Operation::Plain;
  for (Side &side : sides_) {
    side.corner = make_operator(exec_, operation, corner.view(), settings);
    if (crosses_ranks) side.exchange.emplace(exec_, context.ranks, outside, ghosts, rows, cols);
    operation = Operation::Transposed;
    ghosts = ghosts == Exchange::Ghosts::InRows ? Exchange::Ghosts::InColumns : Exchange::Ghosts::InRows;
    std::swap(outside.row, outside.column), std::swap(rows, cols);
  }
  if (settings.borrows_csr && corner.is_copy()) kept_ = std::move(corner);
}

void Packed::update(const DistributedView &matrix) {
  const Corner corner(exec_, matrix);
  Entries outside = sides_[0].exchange ? outside_entries(exec_, matrix) : Entries();
  for (Side &side : sides_) {
    side.corner->update(corner.view());
    if (side.exchange) side.exchange->update(outside);
    std::swap(outside.row, outside.column);
  }
}

void Packed::apply(Operation operation, const Product &product) {
  Side &side = sides_[operation == Operation::Plain ? 0 : 1];
  if (side.exchange) side.exchange->multiply(*side.corner, product);
  else side.corner->apply(product);
}

Count Packed::bytes() const {
  Count total = kept_ ? kept_->bytes() : 0;
  for (const Side &side : sides_) total += side.corner->bytes() + (side.exchange ? side.exchange->bytes() : 0);
  return total;
}

} // namespace slant::amg
