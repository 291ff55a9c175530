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
#ifndef TUNE_AHEAD
#define TUNE_AHEAD 4e6
#endif
#ifndef TUNE_BYWARP
#define TUNE_BYWARP 2
#endif
#ifndef TUNE_REGS
#define TUNE_REGS 48
#endif
#ifndef TUNE_MID
#define TUNE_MID 64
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

// Few enough that several blocks fit on a multiprocessor.
constexpr int registers_for(int block, int held) {
  const int bytes = block * held * int(sizeof(Scalar));
  return bytes <= 32 ? TUNE_REGS : bytes <= 64 ? TUNE_MID : bytes <= 128 ? 64 : 128;
}

template <class T>
__device__ void prefetch([[maybe_unused]] const T *array, [[maybe_unused]] Span span, [[maybe_unused]] Count width = 1) {
#if __CUDA_ARCH__ >= 900
  const auto aligned = [&](Count k) { return __cvta_generic_to_global(array + k * width) & ~std::size_t(15); };
  if (const auto bytes = unsigned(aligned(span.end) - aligned(span.begin)); bytes > 0)
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(aligned(span.begin)), "r"(bytes));
#endif
}

// A tile's loads depend on each other in a long chain, so an earlier block brings their data into the L2 cache.
__device__ void prefetch_tile(const Sweep &s, const Tile &tile, int b) {
  const Span places{tile.begin, tile.begin + tile.size}, outer = tile.outer[s.backward], inner = tile.inner[s.backward];
  prefetch(s.level, places);
  prefetch(s.unknown, places);
  prefetch(s.inner_start, places);
  prefetch(s.outer_start, places);
  s.backward ? prefetch(s.in, places, b) : prefetch(s.inverse_pivot, places, b * b);
  prefetch(s.inner_slot, {inner.begin - s.first_inner, inner.end - s.first_inner});
  prefetch(s.value, inner, b * b);
  prefetch(s.outer_column, outer);
  prefetch(s.value, outer, b * b);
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
      if (lane == 0) load_start(place);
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
    constexpr int kAtOnce = B == 1 ? (Held + 1) / 2 : 1;
    sum_ = sum_ * factor_;
#pragma unroll 1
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

  // The levels before this row's must be in `results`. Two sums halve the chain of dependent operations.
  template <bool IsAllHeld>
  __device__ Scalar finish(const Scalar *results) const {
    Scalar sum[2] = {sum_, 0};
#pragma unroll
    for (int h = 0; h < Held; ++h)
#pragma unroll
      for (int c = 0; c < B; ++c) sum[(h * B + c) % 2] -= held_[h][c] * results[slot_[h] * B + c];
#pragma unroll 1
    for (CsrIndex k = inner_.begin; !IsAllHeld && k < inner_.end; k += lanes_) {
      const Scalar *const x = results + s_.inner_slot[k - s_.first_inner] * b_;
      for (int c = 0; c < b_; ++c) sum[0] -= value(k, c) * x[c];
    }
    return sum[0] + sum[1];
  }

private:
  __device__ Scalar value(CsrIndex entry, int c) const {
    return load_early(s_.value + (Count(entry) * b_ + c) * b_ + row_);
  }
  __device__ const Scalar *source(Index column) const {
    if (column >= 0) return s_.out + Count(column) * b_;
    return s_.lagged ? s_.lagged + Count(~column) * b_ : nullptr;
  }
  // The product of the two is left for later, so that the loads overlap with the wait for the neighbours.
  __device__ void load_start(Count place) {
    const Scalar *const in = s_.in + (s_.backward ? place : Count(load_early(s_.unknown + place))) * b_;
    const Scalar *const inverse = s_.inverse_pivot + place * b_ * b_ + row_;
    if (s_.backward || B == 1) sum_ = load_early(in + row_), factor_ = s_.backward ? s_.scale : load_early(inverse);
    else
      for (int c = 0; c < b_; ++c) sum_ += load_early(inverse + c * b_) * load_early(in + c);
  }

  const Sweep &s_;
  int b_, row_, lanes_;
  Span inner_{0, 0}, outer_{0, 0};
  Scalar sum_ = 0, factor_ = 1;
  int slot_[Held ? Held : 1];
  Scalar held_[Held ? Held : 1][B ? B : 1];
};

__device__ Scalar sum_over_lanes(Scalar sum, int lanes) {
#pragma unroll
  for (int bits = 1; bits < kWarpSize; bits *= 2) {
    if (bits >= lanes) break;
    sum += exchange_lanes(kFullWarp, sum, bits);
  }
  return sum;
}

// Unlike __syncthreads(), this barrier may be reached from different places in the code.
__device__ void pass_barriers(int count) {
#pragma unroll 1
  for (; count > 0; --count) __barrier_sync(0);
}

// Calls visit(step) for each step of this warp's rows, once all earlier steps of the block are done, and then finish().
// Steps count from zero, and do not fall from thread to thread. Where they outnumber the warps, those take turns, so
// that most steps need no barrier.
template <class Visit, class Finish>
__device__ void for_each_step(int own_step, int steps, const Visit &visit, const Finish &finish) {
  const int warp = int(threadIdx.x) / kWarpSize, warps = int(blockDim.x) / kWarpSize;
  const int first = __shfl_sync(kFullWarp, own_step, 0), last = __shfl_sync(kFullWarp, own_step, kWarpSize - 1);
  const bool takes_turns = steps > TUNE_BYWARP * warps;
  pass_barriers(takes_turns ? warp : first);
#pragma unroll 1
  for (int step = first; step <= last; ++step) {
    visit(step);
    takes_turns && step < last ? __syncwarp() : __barrier_sync(0);
  }
  finish();
  pass_barriers(takes_turns ? warps - 1 - warp : steps - 1 - last);
}

template <int B, int Held, bool Backward>
__global__ void __maxnreg__(registers_for(B, Held)) sweep_kernel(Sweep s, Index ahead) {
  extern __shared__ Scalar results[]; // by slot, and then one point of zeros
  __shared__ Index t;
  __shared__ Tile tile; // which spares registers
  s.backward = Backward; // now known to the compiler
  const int b = B == kAnyBlock ? s.block : B, thread = int(threadIdx.x), threads = int(blockDim.x);
  const auto tile_of = [&](Index number) { return Backward ? s.tiles - 1 - number : number; };

  // Tickets go out in dependency order, so a block waits only for blocks that already run.
  if (thread == 0) tile = s.tile[t = tile_of(Index(atomicInc(s.progress, s.tiles - 1)))];
  if (thread < B) results[s.largest_tile * B + thread] = 0;
  if (const Index later = Index(blockIdx.x) + ahead; TUNE_AHEAD > 0 && thread == threads - 1 && later < s.tiles)
    prefetch_tile(s, s.tile[tile_of(later)], b);
  __syncthreads();
  const int rows = tile.size * b, lanes = lanes_for(tile.longest[Backward], Held), shift = __ffs(lanes) - 1;
  const int batch = threads >> shift;
  const auto row_at = [&](int turn) { return Backward ? rows - 1 - turn : turn; };
  const auto level_at = [&](int turn) -> int { return load_early(s.level + tile.begin + row_at(turn) / b); };

  for (int first = 0; first < rows; first += batch) {
    const int turn = first + (thread >> shift), last = min(first + batch, rows) - 1, lane = thread & (lanes - 1);
    const int row = row_at(min(turn, last)), first_level = level_at(first);
    const int step = abs(level_at(min(turn, last)) - first_level), steps = abs(level_at(last) - first_level) + 1;
    const bool is_active = turn <= last, writes = is_active && lane == 0;
    const Index place = tile.begin + row / b, target = Backward ? load_early(s.unknown + place) : place;
    CsrIndex k = tile.neighbour[Backward] + thread;
    const CsrIndex neighbours_end = first == 0 ? tile.neighbour[Backward + 1] : 0;
    Index neighbour = k < neighbours_end ? load_early(s.neighbour + k) : 0;
    RowShare<B, Held> share(s, place, row % b, lane, lanes, is_active, s.largest_tile);

    while (k < neighbours_end) {
      if (Flag(s.progress[1 + neighbour]).load(cuda::memory_order_acquire) != s.stamp) continue;
      if ((k += threads) < neighbours_end) neighbour = load_early(s.neighbour + k);
    }
    if (tile.neighbour[Backward] < neighbours_end) __syncthreads();
    share.subtract_outer();

    const auto sweep_rows = [&](auto is_all_held) {
      const auto visit = [&](int now) {
        const Scalar sum = sum_over_lanes(now == step ? share.template finish<is_all_held>(results) : Scalar(0), lanes);
        if (now == step && writes) results[row] = sum;
      };
      for_each_step(step, steps, visit, [&] {
        if (writes) s.out[Count(target) * b + row % b] = results[row];
      });
    };
    tile.longest[Backward] <= lanes * Held ? sweep_rows(std::true_type{}) : sweep_rows(std::false_type{});
  }

  if (tile.neighbour[!Backward] == tile.neighbour[!Backward + 1]) return; // no tile waits for this one
  __syncthreads();
  if (thread == 0) Flag(s.progress[1 + t]).store(s.stamp, cuda::memory_order_release);
}

template <int B, int Held>
void launch_sweep(const Executor &exec, const Sweep &s) {
  constexpr double kValuesAhead = TUNE_AHEAD / sizeof(Scalar); // what the memory delivers in a few microseconds
  const Count wanted = Count(s.largest_tile) * s.block * lanes_for(s.longest, Held);
  const auto threads = unsigned(std::min<Count>(ceil_div(wanted, kWarpSize) * kWarpSize, kSweepThreads));
  const std::size_t bytes = (std::size_t(s.largest_tile) * s.block + B) * sizeof(Scalar);
  const auto ahead = Index(std::min(1.0, kValuesAhead / double(s.values)) * s.tiles);
  const auto kernel = s.backward ? sweep_kernel<B, Held, true> : sweep_kernel<B, Held, false>;
  kernel<<<unsigned(s.tiles), threads, bytes, stream_of(exec)>>>(s, ahead);
  check_cuda(cudaGetLastError(), "kernel launch");
}

} // namespace

void sweep(const Executor &exec, const Sweep &s) {
  if (s.tiles == 0) return;
  with_block_size(s.block, [&](auto size) {
    constexpr int kBlock = decltype(size)::value;
    if constexpr (kBlock == 1) s.longest <= 3 ? launch_sweep<1, 3>(exec, s) : s.longest <= 4 ? launch_sweep<1, 4>(exec, s) : launch_sweep<1, TUNE_WIDE>(exec, s);
    else launch_sweep<kBlock, kBlock == kAnyBlock ? 0 : kBlock <= 5 ? 3 : 2>(exec, s);
  });
}

} // namespace slant::device
