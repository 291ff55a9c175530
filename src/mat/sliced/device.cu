// Device products with the sliced format. A warp sums a slice.
#include "mat/device_product.hpp"
#include "mat/sliced/kernels.hpp"

namespace slant::device {
namespace {

static_assert(kSliceLanes == kWarpSize);

template <int B, class Stored>
struct SlicedRows {
  static constexpr int kThreads = 256, kLeastBlocks = B == 1 && sizeof(Scalar) <= 8 ? 4 : 2;
  SlicedView matrix;

  // Adds `Steps` steps of this lane, of which it has `left`. All of their loads are under way before any is used.
  template <class Ending, int Steps>
  __device__ void add_steps(const Product &product, const Slice &slice, Index page_offset, int step, int left,
                            typename Ending::Sum (&sums)[B]) const {
    const int lane = int(threadIdx.x) % kWarpSize, slot = step * kSliceLanes + lane;
    const Stored *const values = matrix.values_of<Stored>(slice) + step * (B * B * kSliceLanes) + lane;
    Index column[Steps];
    Stored value[Steps][B * B];
#pragma unroll
    for (int s = 0; s < Steps; ++s) {
      column[s] = 0;
      if (s < left && slice.has_codes) column[s] = load_once(matrix.codes_of(slice) + slot + s * kSliceLanes);
      if (s < left && !slice.has_codes) column[s] = load_once(matrix.indices_of(slice) + slot + s * kSliceLanes);
    }
#pragma unroll
    for (int s = 0; s < Steps; ++s)
#pragma unroll
      for (int k = 0; k < B * B; ++k)
        value[s][k] = s < left ? load_once(values + (s * B * B + k) * kSliceLanes) : Stored(0);
    if (slice.has_codes) {
#pragma unroll
      for (int s = 0; s < Steps; ++s) column[s] += __shfl_sync(kFullWarp, page_offset, column[s] >> kPageBits);
    }
#pragma unroll
    for (int s = 0; s < Steps; ++s)
#pragma unroll
      for (int c = 0; c < B; ++c) {
        const auto x = s < left ? Ending::gather(product, column[s] * B + c) : typename Ending::Sum{};
#pragma unroll
        for (int r = 0; r < B; ++r)
          if (B == 1 || value[s][c * B + r] != Stored(0)) sums[r] += Scalar(value[s][c * B + r]) * x;
      }
  }

  template <class Ending>
  __device__ void sum_rows(Count thread, const Product &product, Scalar *terms) const {
    constexpr bool kIsGroup = std::is_same_v<Ending, GroupEnding>;
    constexpr int kStepsAtOnce = B > 1 ? (B == 2 && !kIsGroup ? 2 : 1) : kIsGroup ? 2 : 4;
    const Count s = thread / kWarpSize;
    if (s >= matrix.count) return;
    const int lane = int(threadIdx.x) % kWarpSize;
    const Slice slice = matrix.slices[s];
    const SliceLane own = matrix.lanes[thread];
    const Index page_offset = matrix.page_offsets ? matrix.page_offsets[s * kSlicePages + lane % kSlicePages] : 0;

    typename Ending::Sum sums[B] = {};
    for (int step = 0; step < slice.steps; step += kStepsAtOnce)
      add_steps<Ending, kStepsAtOnce>(product, slice, page_offset, step, own.steps - step, sums);
    for (int bits = 1 << slice.lane_bits >> 1; bits > 0; bits /= 2)
#pragma unroll
      for (auto &sum : sums) sum += exchange_lanes(kFullWarp, sum, bits);

    if ((lane & ((1 << slice.lane_bits) - 1)) > 0 || lane >> slice.lane_bits >= slice.rows) return;
    const Index first_row = (slice.first_row + own.row) * B;
    typename Ending::Operands operands[B];
#pragma unroll
    for (int r = 0; r < B; ++r) {
      operands[r] = Ending::load(product, first_row + r);
      if constexpr (!std::is_same_v<Stored, Scalar>) {
        if (matrix.rounding)
          sums[r] += Scalar(load_early(matrix.rounding + first_row + r)) * Ending::gather(product, first_row + r);
        sums[r] = Scalar(matrix.unit) * sums[r];
      }
    }
#pragma unroll
    for (int r = 0; r < B; ++r) Ending::finish(product, first_row + r, operands[r], sums[r], terms);
  }
};

} // namespace

void multiply(const SlicedView &matrix, const Product &product) {
  with_sliced_types(matrix, [&](auto b, auto stored) {
    using Rows = SlicedRows<decltype(b)::value, decltype(stored)>;
    const auto launcher = product.vectors.count > 1 ? launch_group_product<Rows> : launch_product<Rows>;
    launcher({matrix}, matrix.count * kSliceLanes, product);
  });
}

} // namespace slant::device
