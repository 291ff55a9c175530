#include "distributed/share.hpp"

#include "sparse/blocks.hpp"

namespace slant {
namespace {

Entries mirrored(Entries entries) {
  std::swap(entries.row, entries.column);
  return entries;
}

} // namespace

RowMeasures measure_rows(const Executor &exec, const Ranks &ranks, const Share &matrix) {
  RowMeasures measures(exec, matrix.corner);
  if (matrix.outside->size() == 0) return measures;
  const Distributed outside = summed(exec, ranks, *matrix.outside, {ranks.own(), matrix.corner.rows}, 0);
  measures.add(exec, as_plain(outside.local.view()));
  return measures;
}

int confirm_blocks(const Executor &exec, Ranks &ranks, const Share &matrix, int block) {
  constexpr double kDense = 0.9;
  if (matrix.corner.rows == 0) block = 0;
  if (block > 1 && (matrix.corner.rows % block != 0 || block_fill(exec, ShortRows(matrix.corner), block) < kDense))
    block = 1;
  const auto [voters, sum, squares] = ranks.totals(block > 0, block, block * block);
  return voters > 0 && sum * sum == voters * squares ? int(sum / voters) : 1;
}

BorderedShare::BorderedShare(const Executor &exec, Ranks &ranks, const Share &matrix, int block)
    : whole_{{}, {ranks.own(), matrix.corner.rows / block}}, view_(matrix.corner) {
  if (!ranks.are_several()) return;
  const NumberingView rows = whole_.points.view(block);
  const Entries border = delivered(exec, ranks, *matrix.outside, Owners::OfBoth);
  whole_ = bordered(exec, ranks, {as_blocks(matrix.corner), rows, rows}, border, block);
  view_ = as_plain(whole_.local.view());
}

TransposedShare::TransposedShare(const Executor &exec, Ranks &ranks, const Share &matrix)
    : pattern_(exec, matrix.corner), values_(pattern_.values_of(matrix.corner)) {
  if (ranks.are_several()) outside_ = mirrored(delivered(exec, ranks, *matrix.outside, Owners::OfColumns));
}

ShareOperator::ShareOperator(const Executor &exec, Ranks &ranks, const Share &matrix, OperatorSettings settings,
                             Exchange::Ghosts ghosts, Operation operation)
    : exec_(exec), operation_(operation) {
  using Ghosts = Exchange::Ghosts;
  const auto &[corner, outside] = matrix;
  if (!repays_packing(exec, corner, settings.block)) settings.format = Format::Csr;
  corner_ = make_operator(exec, operation, corner, settings);
  if (!ranks.any(outside->size() > 0)) return;
  if (operation == Operation::Plain) exchange_.emplace(exec, ranks, *outside, ghosts, corner.rows, corner.cols);
  else
    exchange_.emplace(exec, ranks, mirrored(copied(exec, *outside)),
                      ghosts == Ghosts::InRows ? Ghosts::InColumns : Ghosts::InRows, corner.cols, corner.rows);
}

void ShareOperator::update(const Share &matrix) {
  corner_->update(matrix.corner);
  if (!exchange_) return;
  if (operation_ == Operation::Plain) exchange_->update(*matrix.outside);
  else exchange_->update(mirrored(copied(exec_, *matrix.outside)));
}

void ShareOperator::apply(const Product &product) {
  if (exchange_) exchange_->multiply(*corner_, product);
  else corner_->apply(product);
}

void ShareOperator::apply_with_old_ghosts(const Product &product) {
  corner_->apply(product);
  if (exchange_) exchange_->repeat(product);
}

} // namespace slant
