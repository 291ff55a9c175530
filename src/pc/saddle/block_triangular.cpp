#include "pc/saddle/block_triangular.hpp"

#include "core/reduce.hpp"
#include "core/vectors.hpp"
#include "sparse/blocks.hpp"

namespace slant::saddle {
namespace {

// diag(K)^-1 is smaller than K^-1 on the gradient of one pressure, by about this factor.
constexpr Real kSchurWeight = 2;

bool differ(const Executor &exec, const Buffer<Index> &first, const Buffer<Index> &second) {
  const Index *const a = first.data(), *const b = second.data();
  return first.size() != second.size() || largest_of(
                                              exec, first.size(), SLANT_LAMBDA(Count i) { return int(a[i] != b[i]); });
}

amg::Modes modes_in(const Executor &exec, const amg::Modes &modes, const Buffer<Index> &rows) {
  const Scalar *const value = modes.value.data();
  const Index *const row = rows.data();
  const int count = modes.count;
  return {count, tabulate<Scalar>(
                     exec, rows.size() * count,
                     SLANT_LAMBDA(Count k) { return value[Count(row[k / count]) * count + k % count]; })};
}

// part = weights whole[rows]
void take_part(const Executor &exec, const Buffer<Index> &rows, Weights weights, const Scalar *whole, Scalar *part) {
  const Index *const row = rows.data();
  for_each(
      exec, rows.size(), SLANT_LAMBDA(Count k) { part[k] = weights[k] * whole[row[k]]; });
}

void put_part(const Executor &exec, const Buffer<Index> &rows, const Scalar *part, Scalar *whole) {
  const Index *const row = rows.data();
  for_each(
      exec, rows.size(), SLANT_LAMBDA(Count k) { whole[row[k]] = part[k]; });
}

} // namespace

BlockTriangular::BlockTriangular(amg::Context context, Schur schur, const amg::Modes &modes)
    : context_(std::move(context)), schur_(schur), modes_(modes) {
  context_.settings.block = 1;
}

bool BlockTriangular::update(const Share &matrix, const RowMeasures &rows, bool is_negative) {
  const Executor &exec = context_.exec;
  Ranks &ranks = context_.ranks;
  Buffer<Index> marks = mark_constraints(exec, rows, is_negative);
  const bool is_new = ranks.any(!gradient_ || differ(exec, marks, marks_));
  marks_ = std::move(marks);
  const Partition partition(exec, ranks, matrix, rows.diagonal, marks_);
  const Distributed k = partition.primal_rows(Part::Primal), g = partition.primal_rows(Part::Constraints);
  const ShareOf of_k(exec, k.view()), of_g(exec, g.view());

  if (is_new) {
    gradient_.reset();
    primal_rows_ = partition.rows_of(Part::Primal), constraint_rows_ = partition.rows_of(Part::Constraints);
    primal_rhs_ = {exec, primal_rows_.size()}, primal_solution_ = {exec, primal_rows_.size()};
    multipliers_ = {exec, constraint_rows_.size()};
    amg::Context of_primal = context_;
    const Csr corner = of_k.view().corner;
    const int block =
        confirm_blocks(exec, ranks, of_k.view(), corner.entries ? detect_block_size(exec, ShortRows(corner)) : 1);
    of_primal.settings.block = block <= amg::kLargestBlock ? block : 1;
    primal_.emplace(of_primal, modes_in(exec, modes_, primal_rows_));
    if (schur_ == Schur::Multigrid) of_schur_.emplace(context_, amg::Modes());
    gradient_.emplace(exec, ranks, of_g.view(), OperatorSettings{Format::Sliced, 1, true, context_.settings.precision});
  } else {
    gradient_->update(of_g.view());
  }
  bool has_failed = primal_->update(of_k.view()).has_value();
  if (schur_ == Schur::Multigrid) {
    const Distributed s = partition.schur_complement();
    has_failed |= of_schur_->update(ShareOf(exec, s.view()).view()).has_value();
  } else {
    inverse_schur_ = partition.schur_diagonal(kSchurWeight);
    invert_diagonal(exec, inverse_schur_.size(), inverse_schur_.data(), false, 1);
  }
  return !has_failed;
}

void BlockTriangular::apply(const Scalar *r, Scalar *z) {
  const Executor &exec = context_.exec;
  Scalar *const p = multipliers_.data(), *const f = primal_rhs_.data(), *const u = primal_solution_.data();
  take_part(exec, constraint_rows_, {inverse_schur_.data()}, r, p);
  if (of_schur_) of_schur_->apply(Operation::Plain, p, p);
  take_part(exec, primal_rows_, {}, r, f);
  gradient_->apply({p, f, f, -1});
  primal_->apply(Operation::Plain, f, u);
  put_part(exec, primal_rows_, u, z);
  put_part(exec, constraint_rows_, p, z);
}

} // namespace slant::saddle
