#include "pc/amg/transfer.hpp"

#include <numeric>

namespace slant::amg {
namespace {

bool has_blocks(const OwnedBlockCsr &matrix) { return matrix.height > 1 || matrix.width > 1; }

// A cycle multiplies by it only once. Without blocks that does not repay packing, so it is read where it lies.
Packed packed_transfer(const Context &context, const Distributed &transfer, Exchange::Ghosts ghosts) {
  return context.in_phase(Phase::Pack, [&] {
    const Numbering rows = ghosts == Exchange::Ghosts::InRows ? transfer.rows : transfer.rows.without_ghosts();
    const BlockCsr blocks = first_rows(context.exec, transfer.local.view(), rows.size());
    const BothForms forms(context.exec, blocks);
    OperatorSettings settings{has_blocks(transfer.local) ? Format::Sliced : Format::Csr,
                              std::gcd(blocks.height, blocks.width)};
    settings.borrows_csr = !has_blocks(transfer.local);
    return Packed(context, {as_blocks(forms.plain()), rows.view(blocks.height), transfer.cols.view(blocks.width)},
                  ghosts, settings);
  });
}

} // namespace

Transfer::Transfer(const Context &context, Distributed matrix, Exchange::Ghosts ghosts)
    : exec_(context.exec), matrix_(std::move(matrix)), packed_(packed_transfer(context, matrix_, ghosts)) {
  const bool reuses = context.settings.reuses;
  if (packed_.kept_corner() && reuses) outside_ = outside_entries(exec_, matrix_.view());
  if (packed_.kept_corner() || (has_blocks(matrix_.local) && !reuses)) matrix_.local = {};
}

const Distributed &Transfer::whole(Distributed &room) const {
  if (!packed_.kept_corner()) return matrix_;
  const NumberingView rows = matrix_.rows.view(), cols = matrix_.cols.view();
  room = {assembled(exec_, {as_blocks(*packed_.kept_corner()), rows, cols}, outside_, rows, cols), matrix_.rows,
          matrix_.cols};
  return room;
}

} // namespace slant::amg
