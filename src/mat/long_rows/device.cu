// A warp sums each chunk, and the warp that finishes a row's last adds them all in a fixed order.
#include "mat/device_product.hpp"
#include "mat/long_rows/kernels.hpp"

namespace slant::device {
namespace {

constexpr int kChunkThreads = 128;

template <class Sum>
__device__ Sum sum_over_warp(Sum sum) {
  for (int bits = kWarpSize / 2; bits > 0; bits /= 2) sum += exchange_lanes(kFullWarp, sum, bits);
  return sum;
}

// It runs beside the product with the short rows, which writes nothing that it reads. This multiprocessor's cache may
// not yet have dropped an older x.
__device__ Scalar sum_early(const LongRowsView &matrix, const Scalar *x, Span entries, int lane) {
  constexpr int kAtOnce = 8;
  Scalar sum = 0;
  for (Count first = Count(entries.begin) + lane; first < entries.end; first += kAtOnce * kWarpSize) {
    Index column[kAtOnce];
    Scalar value[kAtOnce];
#pragma unroll
    for (int e = 0; e < kAtOnce; ++e) {
      const Count k = first + e * kWarpSize;
      column[e] = k < entries.end ? load_fresh(matrix.columns + k) : -1;
      value[e] = k < entries.end ? load_fresh(matrix.values + k) : Scalar(0);
    }
#pragma unroll
    for (int e = 0; e < kAtOnce; ++e) sum += value[e] * (column[e] < 0 ? Scalar(0) : load_fresh(x + column[e]));
  }
  return sum;
}

template <class Ending>
__global__ void __launch_bounds__(kChunkThreads) sum_chunks(LongRowsView matrix, Product product) {
  using Sum = typename Ending::Sum;
  const Count c = thread_index() / kWarpSize;
  if (c >= matrix.count) return;
  const int lane = int(threadIdx.x) % kWarpSize;
  Sum sum;
  if constexpr (std::is_same_v<Sum, Scalar>) {
    const Span *const entries = &matrix.chunks[c].entries;
    sum = sum_early(matrix, product.x, {load_fresh(&entries->begin), load_fresh(&entries->end)}, lane);
    await_earlier_kernels();
  } else {
    await_earlier_kernels();
    sum = sum_entries<Ending>(product, matrix.columns, matrix.values, matrix.chunks[c].entries, lane, kWarpSize);
  }
  sum = sum_over_warp(sum);
  const Chunk chunk = matrix.chunks[c];

  if (chunk.chunks_of_row > 1) {
    Sum *const partial_sums = reinterpret_cast<Sum *>(matrix.partial_sums);
    const auto last = unsigned(chunk.chunks_of_row - 1);
    unsigned ticket = 0;
    if (lane == 0) {
      partial_sums[c] = sum;
      __threadfence();
      ticket = atomicInc(matrix.tickets + chunk.first_of_row, last);
    }
    if (__shfl_sync(kFullWarp, ticket, 0) != last) return;
    __threadfence();
    sum = Sum{};
    for (int k = lane; k < chunk.chunks_of_row; k += kWarpSize)
      sum += load_fresh(partial_sums + chunk.first_of_row + k);
    sum = sum_over_warp(sum);
  }
  if (lane == 0) finish_row<Ending>(product, chunk.row, sum, nullptr);
}

} // namespace

void add_product(const LongRowsView &matrix, const Product &product) {
  launch(product.vectors.count > 1 ? sum_chunks<GroupEnding> : sum_chunks<RowEnding>, matrix.count * kWarpSize,
         kChunkThreads, matrix, product.accumulating());
}

} // namespace slant::device
