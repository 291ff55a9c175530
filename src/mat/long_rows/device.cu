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
  const auto load = [](const auto *address) { return load_fresh(address); };
  const auto gather = [=](Index column) { return load_fresh(x + column); };
  return sum_entries_by<kAtOnce>(load, gather, matrix.columns, matrix.values, entries, lane, kWarpSize);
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
