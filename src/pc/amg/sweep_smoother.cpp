#include "pc/amg/sweep_smoother.hpp"

namespace slant::amg {
namespace {

GaussSeidelSettings sweeps_in_blocks(int block) {
  GaussSeidelSettings settings;
  settings.block = block;
  return settings;
}

} // namespace

SweepSmoother::SweepSmoother(const Context &context, const Csr &matrix, int block)
    : context_(context), rows_(matrix.rows), sweeps_(context.exec, matrix, sweeps_in_blocks(block)) {}

bool SweepSmoother::update(const Csr &matrix) {
  if (sweeps_.update(matrix)) return false;
  if (context_.settings.transposes) sweeps_.prepare_transpose();
  return true;
}

void SweepSmoother::smooth(Operation operation, Operator &packed, const Scalar *b, Scalar *x, bool from_zero,
                           Scalar *scratch) {
  for (int step = 0; step < context_.settings.smoothing_steps; ++step, from_zero = false) {
    if (from_zero) {
      sweeps_.apply(operation, b, x);
    } else if (operation == Operation::Plain) {
      sweeps_.smooth(&packed, b, x, false, scratch);
    } else {
      packed.apply({x, b, scratch, -1});
      sweeps_.apply(operation, scratch, scratch);
      multiply_by_identity(context_.exec, rows_, {scratch, x, x});
    }
  }
}

} // namespace slant::amg
