#include "mat/sliced/sliced_operator.hpp"

#include "core/vectors.hpp"
#include "mat/sliced/kernels.hpp"
#include "sparse/blocks.hpp"
#include "sparse/graph.hpp"

#include <algorithm>

namespace slant {
namespace {

// On a GPU a lane takes at most so many steps, so that no warp runs long after the others, and fewer if that would
// leave the GPU with too few threads. Warps that all fit it at once may be spread unevenly, so those must be short.
constexpr Count kMostWantedSteps = 32, kMostStepsInOneWave = 12;
constexpr Count kThreadsToFillGpu = 1 << 17, kThreadsPastOneWave = 1 << 18;

// A block row has at most as many blocks as its rows have entries, so it fits a slice.
ShortRows short_rows_of(const Csr &matrix) {
  ShortRows rows(matrix);
  rows.limit = std::min<CsrIndex>(rows.limit, kMostSteps * kSliceLanes / kLargestSlicedBlock);
  return rows;
}

SliceShape shape_for(const Executor &exec, Count entries, int block) {
  if (!exec.on_device()) return {kMostSteps, false}; // a core takes longer to decode a column than to read it
  const Count blocks = entries / block / block, least = block > 2 ? 2 : 4;
  const Count steps = std::max(std::min(blocks / kThreadsToFillGpu, kMostStepsInOneWave), blocks / kThreadsPastOneWave);
  return {int(std::clamp(steps, least, kMostWantedSteps)), true};
}

std::string percent(Count part, Count whole) { return std::to_string(whole ? (200 * part / whole + 1) / 2 : 0) + "%"; }

} // namespace

SlicedEstimate estimate_slices(const Executor &exec, const Csr &matrix, int block, Precision precision) {
  const auto estimate = [&](int size, double fill) {
    constexpr double kColumnBytes = 3; // since it is not yet known whether codes fit
    constexpr double kLaneBytes =
        sizeof(SliceLane) + (sizeof(Slice) + kSlicePages * sizeof(Index)) / double(kSliceLanes);
    const double value_bytes = precision == Precision::Single ? sizeof(SingleScalar) : sizeof(Scalar);
    return SlicedEstimate{size, (value_bytes + kColumnBytes / size / size) / fill +
                                    kLaneBytes * matrix.rows / size / double(matrix.entries)};
  };
  int size = std::min(block, kLargestSlicedBlock);
  while (block % size || matrix.rows % size || matrix.cols % size) --size;
  const SlicedEstimate scalar = estimate(1, 1);
  if (size == 1) return scalar;
  const SlicedEstimate in_blocks = estimate(size, block_fill(exec, ShortRows(matrix), size));
  return in_blocks.bytes_per_entry < scalar.bytes_per_entry ? in_blocks : scalar;
}

SlicedOperator::SlicedOperator(const Executor &exec, const Csr &matrix, int block, Precision precision,
                               std::optional<SliceShape> shape)
    : exec_(exec), block_(block), wanted_precision_(precision), long_rows_(exec, short_rows_of(matrix)) {
  ShortRows graph = short_rows_of(matrix);
  OwnedCsr of_blocks;
  if (long_rows_.entries() > 0) block_ = 1;
  if (block_ > 1) {
    of_blocks = block_graph(exec, matrix, block_);
    graph = ShortRows(of_blocks.view());
    graph.limit = kMostSteps * kSliceLanes;
  }
  blocks_ = graph.entries - long_rows_.entries();
  slices_.emplace(exec, graph, shape.value_or(shape_for(exec, matrix.entries, block_)));
  values_.emplace(exec, block_, graph.entries * block_ * block_ > matrix.entries);
}

void SlicedOperator::update(const Csr &matrix) {
  values_->fill(short_rows_of(matrix), *slices_, wanted_precision_);
  long_rows_.fill(matrix);
}

void SlicedOperator::apply(const Product &product) {
  const SlicedView matrix = values_->view(*slices_);
  if (long_rows_.entries() == 0) return SLANT_RUN(exec_, multiply, matrix, product);
  SLANT_RUN(exec_, multiply, matrix, product.unfused());
  long_rows_.add_product(product);
  finish_in_second_pass(exec_, matrix.rows, product);
}

Count SlicedOperator::bytes() const { return slices_->bytes() + values_->bytes() + long_rows_.bytes(); }

Description SlicedOperator::describe() const {
  const Count slots = slices_->slots();
  std::string text = std::to_string(slices_->view().count) + " slice(s)";
  if (block_ > 1) text += " of " + std::to_string(block_) + "x" + std::to_string(block_) + " blocks";
  text += "; " + percent(slots - blocks_, slots) + " padding, " + percent(slices_->coded_slots(), slots) +
          " of columns in 16 bits";
  if (values_->precision() == Precision::Single) text += ", values in single precision";
  return {Format::Sliced, block_, {}, text + "; long rows: " + std::to_string(long_rows_.entries()) + " entries"};
}

} // namespace slant
