#include "pc/amg/sweep_smoother.hpp"

#include "core/vectors.hpp"

namespace slant::amg {

bool SweepSmoother::update(const LevelMatrix &matrix) {
  const Executor &exec = context_.exec;
  GaussSeidelSettings settings;
  settings.block = matrix.blocks.height;
  const NumberingView rows = matrix.halo.points().view(settings.block);
  const DistributedView own_rows{as_blocks(matrix.plain), rows, rows};
  const Corner corner(exec, own_rows);
  rows_ = matrix.plain.rows;
  has_neighbours_ = !matrix.halo.is_idle();
  if (!sweeps_) sweeps_.emplace(exec, corner.view(), settings);
  if (has_neighbours_) sweeps_->set_outside_sums(magnitudes_by_row(outside_entries(exec, own_rows), rows_));
  if (context_.ranks.any(sweeps_->update(corner.view()).has_value())) return false;
  if (context_.settings.transposes) sweeps_->prepare_transpose();
  return true;
}

void SweepSmoother::smooth(Operation operation, Packed &packed, const Scalar *b, Scalar *x, bool from_zero,
                           Scalar *scratch) {
  for (int step = 0; step < context_.settings.smoothing_steps; ++step, from_zero = false) {
    if (from_zero) {
      sweeps_->apply(operation, b, x);
    } else if (operation == Operation::Plain && !has_neighbours_ && sweeps_->smoothing_triangles()) {
      sweeps_->smoothing_triangles()->smooth(b, x, scratch);
    } else {
      packed.apply(operation, {x, b, scratch, -1});
      sweeps_->apply(operation, scratch, scratch);
      multiply_by_identity(context_.exec, rows_, {scratch, x, x});
    }
  }
}

} // namespace slant::amg
