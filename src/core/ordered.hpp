// A loop whose iterations wait for earlier ones.
#pragma once

#include "core/team.hpp"

#ifdef __CUDACC__
#include <cuda/atomic>
#endif

namespace slant {

// Flags start at zero. What a team wrote before it raised a flag, another may read once it has waited for it.
SLANT_HD inline void raise_flag(Team team, [[maybe_unused]] unsigned *flag) {
  team.synchronize();
#ifdef __CUDA_ARCH__
  if (team.lane == 0) cuda::atomic_ref<unsigned, cuda::thread_scope_device>(*flag).store(1, cuda::memory_order_release);
#endif
}

SLANT_HD inline void wait_for_flag([[maybe_unused]] unsigned *flag) {
#ifdef __CUDA_ARCH__
  while (!cuda::atomic_ref<unsigned, cuda::thread_scope_device>(*flag).load(cuda::memory_order_acquire)) {
  }
#endif
}

#ifdef __CUDACC__
template <class Body>
__global__ void for_each_in_order_kernel(Count n, unsigned *tickets, Body body) {
  __shared__ unsigned ticket;
  await_earlier_kernels();
  if (threadIdx.x == 0) ticket = atomicAdd(tickets, 1);
  __syncthreads();
  const Count i = (Count(ticket) * blockDim.x + threadIdx.x) / kWarpSize;
  if (i < n) body(i, Team::of_size(kWarpSize));
}
#endif

// Like for_each_team() with a warp for each team. Iterations start in order, so waiting for an earlier one is safe.
template <class Body>
void for_each_in_order([[maybe_unused]] const Executor &exec, Count n, const Body &body) {
#ifdef __CUDACC__
  if (exec.on_device()) {
    auto tickets = Buffer<unsigned>::zeros(exec, 1);
    return launch(for_each_in_order_kernel<Body>, n * kWarpSize, 256, n, tickets.data(), body);
  }
#endif
  for (Count i = 0; i < n; ++i) body(i, Team{0, 1, 1});
}

} // namespace slant
