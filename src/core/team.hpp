// Loops in which several lanes of a warp share each iteration. On the host a team is one lane.
#pragma once

#include "core/parallel.hpp"

namespace slant {

inline constexpr int kLargestTeam = 32;

// Every lane of a team must make the same calls. Results are the same on all its lanes.
struct Team {
  int lane, size;
  unsigned mask; // the team's lanes in the warp

#ifdef __CUDACC__
  // The team of this thread, for a size that is a power of two.
  __device__ static Team of_size(int size) {
    const int lane = int(threadIdx.x) & (size - 1);
    return {lane, size, (kFullWarp >> (kWarpSize - size)) << (threadIdx.x % kWarpSize - lane)};
  }
#endif

  // Calls visit(k) for each k in [span.begin, span.end), on one lane each.
  template <class Span, class Visit>
  SLANT_HD void share(Span span, const Visit &visit) const {
    for (auto k = span.begin + lane; k < span.end; k += size) visit(k);
  }

  // Also makes what the lanes wrote visible to each other.
  SLANT_HD void synchronize() const {
#ifdef __CUDA_ARCH__
    __syncwarp(mask);
#endif
  }

  template <class T, class Combine>
  SLANT_HD T reduce(T value, [[maybe_unused]] const Combine &combine) const {
#ifdef __CUDA_ARCH__
    for (int bits = size / 2; bits > 0; bits /= 2) value = combine(value, exchange_lanes(mask, value, bits));
#endif
    return value;
  }
  template <class T>
  SLANT_HD T sum(T value) const {
    return reduce(value, [](T a, T b) { return a + b; });
  }
  template <class T>
  SLANT_HD T max(T value) const {
    return reduce(value, [](T a, T b) { return a < b ? b : a; });
  }
  template <class T>
  SLANT_HD T min(T value) const {
    return reduce(value, [](T a, T b) { return b < a ? b : a; });
  }

  // Gives the lanes that ask consecutive entries from `next`, in order, and advances `next` past them.
  SLANT_HD CsrIndex claim(bool asks, CsrIndex &next) const {
#ifdef __CUDA_ARCH__
    const unsigned asking = __ballot_sync(mask, asks) & mask;
    const CsrIndex entry = next + __popc(asking & ((1U << threadIdx.x % kWarpSize) - 1));
    next += __popc(asking);
    return entry;
#else
    return std::exchange(next, next + CsrIndex(asks));
#endif
  }

  // Calls store(k, position) for each k of the span that keeps(k) accepts, with positions that count up from `next`.
  template <class Span, class Keeps, class Store>
  SLANT_HD void compact(Span span, CsrIndex next, const Keeps &keeps, const Store &store) const {
    for (CsrIndex first = span.begin; first < span.end; first += size) {
      const CsrIndex k = first + lane;
      const bool is_kept = k < span.end && keeps(k);
      if (const CsrIndex position = claim(is_kept, next); is_kept) store(k, position);
    }
  }
};

// A team that suits lists of this total length.
inline int team_size_for(Count entries, Count lists) {
  int size = 1;
  while (size < kLargestTeam && 2 * size * lists < entries) size *= 2;
  return size;
}

#ifdef __CUDACC__
template <class Body>
__global__ void for_each_team_kernel(Count n, int size, Body body) {
  await_earlier_kernels();
  const Count i = thread_index() >> (__ffs(size) - 1);
  if (i < n) body(i, Team::of_size(size));
}
#endif

// Calls body(i, team) for 0 <= i < n, on every lane of a team of `size`, which is a power of two.
template <class Body>
void for_each_team([[maybe_unused]] const Executor &exec, Count n, [[maybe_unused]] int size, const Body &body) {
#ifdef __CUDACC__
  if (exec.on_device()) return launch(for_each_team_kernel<Body>, n * size, loop_block_size(n * size), n, size, body);
#endif
  for (Count i = 0; i < n; ++i) body(i, Team{0, 1, 1});
}

} // namespace slant
