// Device products with the sliced format. A warp sums a slice.
#include "mat/device_product.hpp"
#include "mat/sliced/kernels.hpp"

namespace slant::device {
namespace {

static_assert(kSliceLanes == kWarpSize);

template <int B, class Stored>
struct SlicedRows {
  // These, and the steps taken at once, were the fastest on Hopper.
  static constexpr int kThreads = 256, kLeastBlocks = sizeof(Scalar) > 8 || B > 3 ? 2 : B == 1 ? 6 : 3;
  SlicedView matrix;

  // Sums this lane's steps. The loads of several are under way before any is used.
  template <class Ending, class Column>
  __device__ void add_steps(const Product &product, const Slice &slice, const Column *columns, Index page_offset,
                            int steps, typename Ending::Sum (&sums)[B]) const {
    constexpr int kAtOnce = B == 1 ? 4 : B <= 3 ? 2 : 1;
    const Stored *values = matrix.values_of<Stored>(slice) + threadIdx.x % kWarpSize;
    columns += threadIdx.x % kWarpSize;
#pragma unroll 1
    for (int of_slice = slice.steps; of_slice > 0; of_slice -= kAtOnce, steps -= kAtOnce) {
      Index column[kAtOnce];
      Stored value[kAtOnce][B * B];
#pragma unroll
      for (int s = 0; s < kAtOnce; ++s) column[s] = s < steps ? Index(load_once(columns + s * kSliceLanes)) : 0;
#pragma unroll
      for (int s = 0; s < kAtOnce; ++s)
#pragma unroll
        for (int k = 0; k < B * B; ++k)
          value[s][k] = s < steps ? load_once(values + (s * B * B + k) * kSliceLanes) : Stored(0);
      columns += kAtOnce * kSliceLanes;
      values += kAtOnce * B * B * kSliceLanes;
#pragma unroll
      for (int s = 0; s < kAtOnce && std::is_same_v<Column, ColumnCode>; ++s)
        column[s] += __shfl_sync(kFullWarp, page_offset, column[s] >> kPageBits);
#pragma unroll
      for (int s = 0; s < kAtOnce; ++s)
#pragma unroll
        for (int c = 0; c < B; ++c) {
          const auto x = s < steps ? Ending::gather(product, column[s] * B + c) : typename Ending::Sum{};
#pragma unroll
          for (int r = 0; r < B; ++r)
            if (B == 1 || value[s][c * B + r] != Stored(0)) sums[r] += Scalar(value[s][c * B + r]) * x;
        }
    }
  }

  template <class Ending>
  __device__ void sum_rows(Count thread, const Product &product, Scalar *terms) const {
    const Count s = thread / kWarpSize;
    if (s >= matrix.count) return;
    const int lane = int(threadIdx.x) % kWarpSize;
    const Slice slice = matrix.slices[s];
    const SliceLane own = matrix.lanes[thread];
    const Index page_offset = matrix.page_offsets ? matrix.page_offsets[s * kSlicePages + lane % kSlicePages] : 0;

    typename Ending::Sum sums[B] = {};
    if (slice.has_codes) add_steps<Ending>(product, slice, matrix.codes_of(slice), page_offset, own.steps, sums);
    else add_steps<Ending>(product, slice, matrix.indices_of(slice), 0, own.steps, sums);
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
