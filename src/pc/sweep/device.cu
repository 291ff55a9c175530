// A thread block sweeps one tile. Each row first loads its inner entries into registers, so that a dependency level
// costs only reads of shared memory and a barrier.
#include "core/cuda.hpp"
#include "core/dispatch.hpp"
#include "pattern/csr.hpp"
#include "pc/sweep/kernels.hpp"

#include <cuda/atomic>

#include <algorithm>

#ifndef TUNE_WIDE
#define TUNE_WIDE 8
#endif
#ifndef TUNE_THREADS
#define TUNE_THREADS kSweepThreads
#endif
#ifndef TUNE_OUTER
#define TUNE_OUTER 4
#endif
#ifndef TUNE_PREFETCH
#define TUNE_PREFETCH 1
#endif
#ifndef TUNE_SMALL
#define TUNE_SMALL 3
#endif
#ifndef TUNE_MID
#define TUNE_MID 2
#endif

namespace slant::device {
namespace {

using Flag = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;

// The lanes that share a row, so that each holds at most `held` of its inner entries if a warp can.
__host__ __device__ int lanes_for(Index longest, int held) {
  int lanes = 1;
  while (lanes < kWarpSize && lanes * max(held, 1) < longest) lanes *= 2;
  return lanes;
}

// The blocks that should fit on a multiprocessor, which sets the registers that a thread may use.
constexpr int resident_blocks(int block, int held) {
  const int bytes = block * held * int(sizeof(Scalar));
  return bytes <= 32 ? TUNE_SMALL : bytes <= 64 ? TUNE_MID : bytes <= 128 ? 2 : 1;
}

template <class T>
__device__ void prefetch(const T *array, Count begin, Count end) {
  constexpr int kLine = 128 / sizeof(T);
  for (Count k = begin + threadIdx.x * kLine; k < end; k += blockDim.x * kLine)
    asm volatile("prefetch.global.L2 [%0];" : : "l"(array + k));
}

// One lane's share of one row: entries first, first + lanes, ...
template <int B, int Held>
class RowShare {
public:
  __device__ RowShare(const Sweep &s, Count place, int row, int lane, int lanes, bool is_active, int zero_slot)
      : s_(s), b_(B == kAnyBlock ? s.block : B), row_(row), lanes_(lanes) {
    if (is_active) {
      inner_ = {load_early(s.inner_start + place) + lane, load_early(s.inner_start + place + 1)};
      outer_ = {load_early(s.outer_start + place) + lane, load_early(s.outer_start + place + 1)};
      if (lane == 0) sum_ = start(place);
    }
#pragma unroll
    for (int h = 0; h < Held; ++h) {
      const CsrIndex k = inner_.begin + h * lanes;
      const bool has = k < inner_.end;
      slot_[h] = has ? load_early(s.inner_slot + (k - s.first_inner)) : zero_slot;
#pragma unroll
      for (int c = 0; c < B; ++c) held_[h][c] = has ? value(k, c) : Scalar(0);
    }
    inner_.begin += Held * lanes;
  }

  // The tile's neighbours must be done.
  __device__ void subtract_outer() {
    constexpr int kAtOnce = B == 1 ? TUNE_OUTER : 1;
    for (CsrIndex first = outer_.begin; first < outer_.end; first += kAtOnce * lanes_) {
      const Scalar *x[kAtOnce];
#pragma unroll
      for (int u = 0; u < kAtOnce; ++u) {
        const CsrIndex k = first + u * lanes_;
        x[u] = k < outer_.end ? source(load_early(s_.outer_column + k)) : nullptr;
      }
      for (int c = 0; c < b_; ++c) {
        Scalar factor[kAtOnce], other[kAtOnce];
#pragma unroll
        for (int u = 0; u < kAtOnce; ++u) {
          factor[u] = x[u] ? value(first + u * lanes_, c) : Scalar(0);
          other[u] = x[u] ? load_fresh(x[u] + c) : Scalar(0);
        }
#pragma unroll
        for (int u = 0; u < kAtOnce; ++u) sum_ -= factor[u] * other[u];
      }
    }
  }

  // The levels before this row's must be in `results`.
  __device__ Scalar finish(const Scalar *results) const {
    Scalar sum = sum_;
#pragma unroll
    for (int h = 0; h < Held; ++h)
#pragma unroll
      for (int c = 0; c < B; ++c) sum -= held_[h][c] * results[slot_[h] * B + c];
#pragma unroll 1
    for (CsrIndex k = inner_.begin; k < inner_.end; k += lanes_) {
      const Scalar *const x = results + s_.inner_slot[k - s_.first_inner] * b_;
      for (int c = 0; c < b_; ++c) sum -= value(k, c) * x[c];
    }
    return sum;
  }

private:
  __device__ Scalar value(CsrIndex entry, int c) const {
    return load_early(s_.value + (Count(entry) * b_ + c) * b_ + row_);
  }
  __device__ const Scalar *source(Index column) const {
    if (column >= 0) return s_.out + Count(column) * b_;
    return s_.lagged ? s_.lagged + Count(~column) * b_ : nullptr;
  }
  __device__ Scalar start(Count place) const {
    if (s_.backward) return load_early(s_.in + place * b_ + row_) * s_.scale;
    const Scalar *const in = s_.in + Count(load_early(s_.unknown + place)) * b_;
    Scalar sum = 0;
    for (int c = 0; c < b_; ++c)
      sum += load_early(s_.inverse_pivot + (place * b_ + c) * b_ + row_) * load_early(in + c);
    return sum;
  }

  const Sweep &s_;
  int b_, row_, lanes_;
  Span inner_{0, 0}, outer_{0, 0};
  Scalar sum_ = 0;
  int slot_[Held ? Held : 1];
  Scalar held_[Held ? Held : 1][B ? B : 1];
};

template <int B, int Held, bool Backward>
__global__ void __launch_bounds__(kSweepThreads, resident_blocks(B, Held)) sweep_kernel(Sweep s) {
  extern __shared__ Scalar results[]; // by slot, and then one point of zeros
  __shared__ Index ticket;
  s.backward = Backward; // now known to the compiler
  const int b = B == kAnyBlock ? s.block : B, thread = int(threadIdx.x), threads = int(blockDim.x);

  // Tickets go out in dependency order, so a block waits only for blocks that already run.
  if (thread == 0) ticket = Index(atomicInc(s.progress, s.tiles - 1));
  if (thread < B) results[s.largest_tile * B + thread] = 0;
  __syncthreads();
  const Index t = Backward ? s.tiles - 1 - ticket : ticket;
  const Tile tile = s.tile[t];
  const int rows = tile.size * b, lanes = lanes_for(tile.longest[Backward], Held), shift = __ffs(lanes) - 1;
  const int batch = threads >> shift;
  const auto row_at = [&](int turn) { return Backward ? rows - 1 - turn : turn; };

  for (int first = 0; first < rows; first += batch) {
    const int turn = first + (thread >> shift), lane = thread & (lanes - 1), row = row_at(min(turn, rows - 1));
    const bool is_active = turn < rows;
    const Count place = tile.begin + row / b;
    const int level = is_active ? load_early(s.level + place) : -1;
    const int first_level = load_early(s.level + tile.begin + row_at(first) / b);
    const int last_level = load_early(s.level + tile.begin + row_at(min(first + batch, rows) - 1) / b);
    const Count target = (Backward ? load_early(s.unknown + place) : place) * b + row % b;
    const Span outer{s.outer_start[tile.begin], s.outer_start[tile.begin + tile.size]};
    const Span inner{s.inner_start[tile.begin], s.inner_start[tile.begin + tile.size]};
    RowShare<B, Held> share(s, place, row % b, lane, lanes, is_active, s.largest_tile);

    if (first == 0) {
      if (TUNE_PREFETCH) {
        prefetch(s.value, Count(outer.begin) * b * b, Count(outer.end) * b * b);
        prefetch(s.outer_column, outer.begin, outer.end);
      }
      if (TUNE_PREFETCH && (batch < rows || Held == 0)) {
        prefetch(s.value, Count(inner.begin) * b * b, Count(inner.end) * b * b);
        prefetch(s.inner_slot, inner.begin - s.first_inner, inner.end - s.first_inner);
      }
      for (CsrIndex k = tile.neighbour[Backward] + thread; k < tile.neighbour[Backward + 1]; k += threads)
        for (const Flag done(s.progress[1 + s.neighbour[k]]); done.load(cuda::memory_order_acquire) != s.stamp;) {
        }
      __syncthreads();
    }
    share.subtract_outer();

    Scalar result = 0;
    for (int now = first_level;; now += Backward ? -1 : 1) {
      if (__any_sync(kFullWarp, now == level)) {
        Scalar sum = now == level ? share.finish(results) : Scalar(0);
        for (int bits = lanes / 2; bits > 0; bits /= 2) sum += exchange_lanes(kFullWarp, sum, bits);
        if (now == level && lane == 0) results[row] = result = sum;
      }
      __syncthreads();
      if (now == last_level) break;
    }
    if (is_active && lane == 0) s.out[target] = result;
  }

  if (tile.neighbour[!Backward] == tile.neighbour[!Backward + 1]) return; // no tile waits for this one
  __syncthreads();
  if (thread == 0) Flag(s.progress[1 + t]).store(s.stamp, cuda::memory_order_release);
}

template <int B, int Held>
void launch_sweep(const Executor &exec, const Sweep &s) {
  const Count wanted = Count(s.largest_tile) * s.block * lanes_for(s.longest, Held);
  const auto threads = unsigned(std::min<Count>(ceil_div(wanted, kWarpSize) * kWarpSize, TUNE_THREADS));
  const std::size_t bytes = (std::size_t(s.largest_tile) * s.block + B) * sizeof(Scalar);
  const auto kernel = s.backward ? sweep_kernel<B, Held, true> : sweep_kernel<B, Held, false>;
  kernel<<<unsigned(s.tiles), threads, bytes, stream_of(exec)>>>(s);
  check_cuda(cudaGetLastError(), "kernel launch");
}

} // namespace

void sweep(const Executor &exec, const Sweep &s) {
  if (s.tiles == 0) return;
  with_block_size(s.block, [&](auto size) {
    constexpr int kBlock = decltype(size)::value;
    if constexpr (kBlock == 1) s.longest <= 4 ? launch_sweep<1, 4>(exec, s) : launch_sweep<1, TUNE_WIDE>(exec, s);
    else launch_sweep<kBlock, kBlock == kAnyBlock ? 0 : kBlock <= 5 ? 3 : 2>(exec, s);
  });
}

} // namespace slant::device
