// A pass over vectors that also takes sums, written once for either executor.
#pragma once

#include "core/parallel.hpp"
#include "core/sums.hpp"

#ifdef __CUDACC__
#include "core/grid_reduction.hpp"
#endif

#include <functional>

namespace slant {

// A pass that starts where the last one ended finds those rows in the cache.
enum class Direction { Forward, Backward };

inline constexpr int kChunkRows = 512; // that a pass takes forward in either direction

// The rows of a pass that takes up to N sums.
template <int N>
struct SummingLoop {
  Count n;
  Direction direction;
  SumsView sums;
#ifdef __CUDACC__
  ReductionScratch scratch{};
#endif

  // Calls body(i, Scalar *terms) for 0 <= i < n, which adds its row's terms to those.
  template <class Body>
  SLANT_HD void operator()(const Body &body) const {
    const auto chunks = int(ceil_div(n, kChunkRows));
    const auto first_row = [&](int turn) {
      return Count(direction == Direction::Forward ? turn : chunks - 1 - turn) * kChunkRows;
    };
    Scalar total[N] = {};
#ifdef __CUDA_ARCH__
    for (int turn = int(blockIdx.x); turn < chunks; turn += int(gridDim.x))
      if (const Count i = first_row(turn) + threadIdx.x; i < n) body(i, total);
    if (sums.count > 0)
      reduce_grid<kChunkRows>(total, sums.count, std::plus<>{}, scratch, [&](int k, Scalar sum) { sums.set(k, sum); });
#else
    for (int turn = 0; turn < chunks; ++turn) {
      Count i = first_row(turn);
      const Count end = std::min(n, i + kChunkRows);
      Scalar even[N] = {}, odd[N] = {}; // so that one addition need not wait for the other
      for (; i + 1 < end; i += 2) body(i, even), body(i + 1, odd);
      if (i < end) body(i, even);
      for (int k = 0; k < N; ++k) total[k] += even[k] + odd[k];
    }
    for (int k = 0; k < sums.count; ++k) sums.set(k, total[k]);
#endif
  }
};

#ifdef __CUDACC__
constexpr int blocks_of_pass(int sums) {
  return resident_blocks(kChunkRows, sizeof(Scalar) > 8 ? 1 : sums > 2 ? 2 : 3);
}

template <int N, class Pass>
__global__ void __launch_bounds__(kChunkRows, blocks_of_pass(N)) pass_kernel(SummingLoop<N> loop, Pass pass) {
  await_earlier_kernels();
  pass(loop);
}
#endif

// Calls pass(loop) on the executor, where it can read the sums of earlier kernels before it runs the loop, once.
template <int N, class Pass>
void run_pass([[maybe_unused]] const Executor &exec, SummingLoop<N> loop, const Pass &pass) {
#ifdef __CUDACC__
  if (exec.on_device()) {
    const auto kernel = pass_kernel<N, Pass>;
    loop.scratch = Device::get().scratch();
    return launch(kernel, threads_to_reduce(kernel, loop.n, kChunkRows, N * sizeof(Scalar)), kChunkRows, loop, pass);
  }
#endif
  pass(loop);
}

} // namespace slant
