// The one reduction on the GPU: across the blocks of a kernel, in a fixed order, without a second launch. Each block
// stores its result and draws a ticket, and the block that draws the last one combines them all.
#pragma once

#include "core/cuda.hpp"

#include <cub/thread/thread_load.cuh>
#include <cub/warp/warp_reduce.cuh>

#include <algorithm>

namespace slant {

// Gives thread k the block's k-th result, for k < count.
template <int Threads, class T, int N, class Combine>
__device__ T reduce_block(const T (&own)[N], int count, const Combine &combine) {
  constexpr int kWarps = Threads / kWarpSize;
  using Reduce = cub::WarpReduce<T>;
  __shared__ typename Reduce::TempStorage scratch[kWarps];
  __shared__ T by_warp[kWarps][N];
  const int warp = int(threadIdx.x) / kWarpSize;
#pragma unroll
  for (int k = 0; k < N; ++k) {
    if (k >= count) break;
    const T result = Reduce(scratch[warp]).Reduce(own[k], combine);
    if (threadIdx.x % kWarpSize == 0) by_warp[warp][k] = result;
  }
  __syncthreads();
  T result{};
  for (int other = 0; other < kWarps && int(threadIdx.x) < count; ++other)
    result = combine(result, by_warp[other][threadIdx.x]);
  return result;
}

// Combines own[k] over all threads of the blocks with this blockIdx.y, and calls deliver(k, result) once for each
// k < count. Every thread must call it. T{} must be neutral.
template <int Threads, class T, int N, class Combine, class Deliver>
__device__ void reduce_grid(T (&own)[N], int count, const Combine &combine, ReductionScratch scratch,
                            const Deliver &deliver) {
  __shared__ bool is_last;
  const int thread = int(threadIdx.x), blocks = int(gridDim.x);
  T *const partials = static_cast<T *>(scratch.partials) + blockIdx.y * N * blocks;
  const T of_block = reduce_block<Threads>(own, count, combine);
  if (thread < count) {
    partials[thread * blocks + blockIdx.x] = of_block;
    __threadfence();
  }
  __syncthreads();
  if (thread == 0) is_last = int(atomicInc(scratch.tickets + blockIdx.y, blocks - 1)) == blocks - 1;
  __syncthreads();
  if (!is_last) return;

  __threadfence(); // and the loads bypass L1, which may hold an old copy of a line
#pragma unroll
  for (int k = 0; k < N; ++k) own[k] = T{};
#pragma unroll(N < 4 ? 4 : N < 8 ? 2 : 1)
  for (int block = thread; block < blocks; block += Threads)
#pragma unroll
    for (int k = 0; k < N; ++k)
      if (k < count) own[k] = combine(own[k], cub::ThreadLoad<cub::LOAD_CG>(partials + k * blocks + block));
  const T of_grid = reduce_block<Threads>(own, count, combine);
  if (thread < count) deliver(thread, of_grid);
}

// The threads for a kernel whose blocks take turns through the work of `threads` threads, and then reduce `bytes`
// each. The blocks all run at once and take as many turns, so that the reduction's latency is paid once.
template <class... Parameters>
Count threads_to_reduce(void (*kernel)(Parameters...), Count threads, int block_size, std::size_t bytes) {
  const Count resident = Device::get().resident_blocks(reinterpret_cast<const void *>(kernel), block_size);
  const Count units = std::max<Count>(1, ceil_div(threads, block_size));
  const Count turns = ceil_div(units, std::min<Count>(resident, ReductionScratch::kBytes / bytes));
  return ceil_div(units, turns) * block_size;
}

} // namespace slant
