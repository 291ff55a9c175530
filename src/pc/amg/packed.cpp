#include "pc/amg/packed.hpp"

namespace slant::amg {

Packed::Packed(const Context &context, const DistributedView &matrix, Exchange::Ghosts ghosts,
               OperatorSettings settings)
    : exec_(context.exec), entries_(matrix.local.entries()) {
  settings.propagates_nan = false; // the smoother does
  // The diagonals of a scalar stencil are quicker in full precision than slices are in single. Those of blocks are not,
  // and the search for them is much of the setup.
  if (settings.format != Format::Auto || settings.block > 1) settings.precision = context.settings.precision;
  if (settings.format == Format::Auto && settings.precision == Precision::Single) settings.format = Format::Sliced;

  ShareOf share(exec_, matrix);
  plain_.emplace(exec_, context.ranks, share.view(), settings, ghosts);
  if (context.settings.transposes)
    transposed_.emplace(exec_, context.ranks, share.view(), settings, ghosts, Operation::Transposed);
  if (settings.borrows_csr && share.corner().is_copy()) kept_ = std::move(share.corner());
}

void Packed::update(const DistributedView &matrix) {
  const ShareOf share(exec_, matrix);
  plain_->update(share.view());
  if (transposed_) transposed_->update(share.view());
}

Count Packed::bytes() const {
  return (kept_ ? kept_->bytes() : 0) + plain_->bytes() + (transposed_ ? transposed_->bytes() : 0);
}

} // namespace slant::amg
