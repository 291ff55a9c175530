#include "distributed/share.hpp"

#include "sparse/blocks.hpp"

namespace slant {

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

TransposedShare::TransposedShare(const Executor &exec, Ranks &ranks, const Share &matrix)
    : pattern_(exec, matrix.corner), values_(pattern_.values_of(matrix.corner)) {
  if (!ranks.are_several()) return;
  outside_ = delivered(exec, ranks, *matrix.outside, Owners::OfColumns);
  std::swap(outside_.row, outside_.column);
}

ShareOperator::ShareOperator(const Executor &exec, Ranks &ranks, const Share &matrix, OperatorSettings settings) {
  if (!repays_packing(exec, matrix.corner, settings.block)) settings.format = Format::Csr;
  corner_ = make_operator(exec, matrix.corner, settings);
  if (ranks.any(matrix.outside->size() > 0))
    exchange_.emplace(exec, ranks, *matrix.outside, Exchange::Ghosts::InColumns, matrix.corner.rows,
                      matrix.corner.cols);
}

void ShareOperator::update(const Share &matrix) {
  corner_->update(matrix.corner);
  if (exchange_) exchange_->update(*matrix.outside);
}

void ShareOperator::apply(const Product &product) {
  if (exchange_) exchange_->multiply(*corner_, product);
  else corner_->apply(product);
}

} // namespace slant
