#include "mat/diagonal/remainder.hpp"

#include "core/parallel.hpp"
#include "mat/diagonal/kernels.hpp"
#include "sparse/blocks.hpp"

namespace slant {
namespace {

// Visits the block columns in which a block row has entries in the remainder, ascending. `block` is 1 or the layout's
// block size.
template <class Visit>
SLANT_HD void visit_remainder_blocks(const ShortRows &matrix, const DiagonalListsView &lists, int block,
                                     Count block_row, Visit visit) {
  const auto is_in_remainder = [&](Count row, Index column) { return !lists.covers(Index(row), column); };
  for (Index j = next_block(matrix, block, block_row, 0, is_in_remainder); j >= 0;
       j = next_block(matrix, block, block_row, j + 1, is_in_remainder))
    visit(j);
}

Offsets remainder_by_row(const Executor &exec, const ShortRows &matrix, const DiagonalListsView &lists) {
  return offsets_of(
      exec, matrix.rows, SLANT_LAMBDA(Count i) {
        Index count = 0;
        lists.walk(
            matrix, Index(i) / lists.block, Index(i) % lists.block, [](CsrIndex, CsrIndex) {},
            [&](CsrIndex) { ++count; });
        return count;
      });
}

Offsets remainder_blocks_by_row(const Executor &exec, const ShortRows &matrix, const DiagonalListsView &lists,
                                const Offsets &remainder) {
  const CsrIndex *const start = remainder.start.data();
  return offsets_of(
      exec, ceil_div(matrix.rows, lists.block), SLANT_LAMBDA(Count block_row) {
        const Count first = block_row * lists.block, last = std::min<Count>(first + lists.block, matrix.rows);
        Index count = 0;
        if (start[last] > start[first])
          visit_remainder_blocks(matrix, lists, lists.block, block_row, [&](Index) { ++count; });
        return count;
      });
}

struct Structure {
  Buffer<Index> block_row;
  Buffer<CsrIndex> start;
  Buffer<Index> block_column;
};

Structure list_blocks(const Executor &exec, const ShortRows &matrix, const DiagonalListsView &lists, int block,
                      Offsets blocks) {
  const CsrIndex *const every_start = blocks.start.data();
  const Count block_rows = blocks.start.size() - 1;
  const auto has_blocks = SLANT_LAMBDA(Count i) { return every_start[i + 1] > every_start[i]; };
  Buffer<Index> block_columns(exec, blocks.total);
  Index *const block_column = block_columns.data();
  for_each(
      exec, block_rows, SLANT_LAMBDA(Count i) {
        CsrIndex j = every_start[i];
        if (has_blocks(i))
          visit_remainder_blocks(matrix, lists, block, i, [&](Index column) { block_column[j++] = column; });
      });

  Buffer<Index> rows = select(exec, block_rows, has_blocks);
  const Count listed = rows.size();
  if (listed == block_rows || (exec.on_device() && device::has_few_rows(matrix.rows)))
    return {{}, std::move(blocks.start), std::move(block_columns)};
  const Index *const row = rows.data();
  auto starts = tabulate<CsrIndex>(
      exec, listed + 1, SLANT_LAMBDA(Count k) { return every_start[k < listed ? row[k] : block_rows]; });
  return {std::move(rows), std::move(starts), std::move(block_columns)};
}

} // namespace

double bytes_per_entry(int block, double fill) {
  return (sizeof(Scalar) + double(sizeof(Index)) / block / block) / fill;
}

bool blocks_pay(int block, double fill) {
  return bytes_per_entry(block, fill) <= 1.25 * bytes_per_entry(1, 1); // the margin is for their coalesced loads
}

Count count_remainder(const Executor &exec, const ShortRows &matrix, const DiagonalListsView &lists) {
  return remainder_by_row(exec, matrix, lists).total;
}

Remainder::Remainder(const Executor &exec, const ShortRows &matrix, const DiagonalListsView &lists)
    : exec_(exec), rows_(matrix.rows), cols_(matrix.cols) {
  Offsets stored = remainder_by_row(exec, matrix, lists);
  if (lists.block > 1) {
    Offsets blocks = remainder_blocks_by_row(exec, matrix, lists, stored);
    if (blocks_pay(lists.block, double(stored.total) / double(blocks.total) / lists.block / lists.block)) {
      block_ = lists.block;
      stored = std::move(blocks);
    }
  }
  Structure structure = list_blocks(exec, matrix, lists, block_, std::move(stored));
  block_row_ = std::move(structure.block_row);
  start_ = std::move(structure.start);
  block_column_ = std::move(structure.block_column);
  values_ = {exec, block_column_.size() * block_ * block_};
}

// On the device, a warp shares the slots of a block row, so that it writes them in order.
void Remainder::fill(const ShortRows &matrix, const DiagonalListsView &lists) {
  const RemainderView stored = view();
  const int lanes = exec_.on_device() && block_ > 1 ? kStripRows : 1;
  Scalar *const values = values_.data();
  for_each(
      exec_, Count(stored.listed) * lanes, SLANT_LAMBDA(Count t) {
        const Count k = lanes == 1 ? t : t / kStripRows;
        const CsrIndex first = stored.start[k];
        const auto block = std::uint32_t(stored.block),
                   slots = std::uint32_t(stored.start[k + 1] - first) * block * block;
        for (auto slot = std::uint32_t(t - k * lanes); slot < slots; slot += lanes) {
          const auto offset = Index(slot / block); // into the row, if it has only full blocks of the remainder
          const auto row = Index(stored.block_row_of(k) * block + slot % block);
          const Count column = Count(stored.block_column[first + offset / block]) * block + offset % block;
          const CsrIndex found = find(matrix.column, matrix.short_row(row), column, offset);
          const bool is_in_remainder = found >= 0 && !lists.covers(row, Index(column));
          values[Count(first) * block * block + slot] = is_in_remainder ? matrix.value[found] : Scalar(0);
        }
      });
}

RemainderView Remainder::view() const {
  return {
      rows_,         cols_, block_, Index(start_.size() - 1), block_row_.data(), start_.data(), block_column_.data(),
      values_.data()};
}

} // namespace slant
