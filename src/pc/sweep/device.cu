// A thread block sweeps one tile. Each row first loads its inner entries into registers, so that a dependency level
// costs only reads of shared memory and a barrier.
#include "core/cuda.hpp"
#include "core/dispatch.hpp"
#include "pc/sweep/kernels.hpp"
#include "sparse/csr.hpp"

#include <cuda/atomic>

#include <algorithm>

namespace slant::device {
namespace {

using Flag = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;

// 2 to this power is the lanes that share a row, so that each holds at most `held` of its inner entries if a warp can.
__host__ __device__ int lane_bits_for(Index longest, int held) {
  int bits = 0;
  for (int lanes = 1; lanes < kWarpSize; lanes *= 2) bits += lanes * max(held, 1) < longest;
  return bits;
}

// A value that all lanes of the warp have anyway. This way the compiler knows that, and does not compute it again.
__device__ int uniform(int value, int lane = 0) { return __shfl_sync(kFullWarp, value, lane); }

// An address in shared memory, which takes one register.
struct Shared {
  unsigned address;

  __device__ Shared operator+(int k) const { return {address + k * unsigned(sizeof(Scalar))}; }
  __device__ Scalar &operator[](int k) const { return static_cast<Scalar *>(__cvta_shared_to_generic(address))[k]; }
};

// The launch bounds leave each thread the fewest registers that hold its entries: 40, 48, 64 or 128.
constexpr int held_bytes(int block, int held) { return block * held * int(sizeof(Scalar)); }
constexpr int bound_on_threads(int bytes) { return bytes <= 24 ? 768 : bytes <= 32 ? 640 : kSweepThreads; }
constexpr int bound_on_blocks(int bytes) { return resident_blocks(bound_on_threads(bytes), bytes <= 128 ? 2 : 1); }

// One lane's share of one row: entries first, first + lanes, ...
template <int B, int Held, class Stored>
class RowShare {
public:
  __device__ RowShare(const Sweep &s, Index place, int row, int lane, int lanes, bool is_active, int zero_slot)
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
      for (int c = 0; c < B; ++c) held_[h][c] = has ? value(k, c) : Stored(0);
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
      bool has[kAtOnce];
#pragma unroll
      for (int u = 0; u < kAtOnce; ++u) {
        const CsrIndex k = first + u * lanes_;
        const Index column = load_early(s_.outer_column + min(k, outer_.end - 1));
        const Scalar *const vector = column < 0 ? s_.lagged : s_.out;
        has[u] = k < outer_.end && vector;
        x[u] = vector + Count(max(column, ~column)) * b_;
      }
      for (int c = 0; c < b_; ++c) {
        Stored factor[kAtOnce];
        Scalar other[kAtOnce];
#pragma unroll
        for (int u = 0; u < kAtOnce; ++u) {
          factor[u] = has[u] ? value(first + u * lanes_, c) : Stored(0);
          other[u] = has[u] ? load_fresh(x[u] + c) : Scalar(0);
        }
#pragma unroll
        for (int u = 0; u < kAtOnce; ++u) sum_ -= Scalar(factor[u]) * other[u];
      }
    }
  }

  // Call this once, after all other loads have been issued.
  __device__ void refer_to(Shared results) {
#pragma unroll
    for (int h = 0; h < Held; ++h) source_[h] = results + slot_[h] * B;
  }

  // The levels before this row's must be in `results`. Two sums halve the chain of dependent operations.
  template <bool IsAllHeld>
  __device__ Scalar finish(Shared results) const {
    Scalar sum[2] = {sum_, 0};
#pragma unroll
    for (int h = 0; h < Held; ++h)
#pragma unroll
      for (int c = 0; c < B; ++c) sum[(h * B + c) % 2] -= Scalar(held_[h][c]) * source_[h][c];
#pragma unroll 1
    for (CsrIndex k = inner_.begin; !IsAllHeld && k < inner_.end; k += lanes_) {
      const Shared x = results + s_.inner_slot[k - s_.first_inner] * b_;
      for (int c = 0; c < b_; ++c) sum[0] -= Scalar(value(k, c)) * x[c];
    }
    return sum[0] + sum[1];
  }

private:
  __device__ Stored value(CsrIndex entry, int c) const {
    return load_early(static_cast<const Stored *>(s_.value) + (Count(entry) * b_ + c) * b_ + row_);
  }
  // The product of the two is left for later, so that the loads overlap with the wait for the neighbours.
  __device__ void load_start(Count place) {
    const bool is_by_place = s_.backward || !s_.inverse_pivot;
    const Scalar *const in = s_.in + (is_by_place ? place : Count(load_early(s_.unknown + place))) * b_;
    const Scalar *const inverse = s_.inverse_pivot + place * b_ * b_ + row_;
    if (is_by_place || B == 1) sum_ = load_early(in + row_), factor_ = is_by_place ? s_.scale : load_early(inverse);
    else
      for (int c = 0; c < b_; ++c) sum_ += load_early(inverse + c * b_) * load_early(in + c);
  }

  const Sweep &s_;
  int b_, row_, lanes_;
  Span inner_{0, 0}, outer_{0, 0};
  Scalar sum_ = 0, factor_ = 1;
  int slot_[Held ? Held : 1];
  Shared source_[Held ? Held : 1];
  Stored held_[Held ? Held : 1][B ? B : 1];
};

// Unlike __syncthreads(), this barrier may be reached from different places in the code.
__device__ void pass_barriers(int count) {
#pragma unroll 1
  for (; count > 0; --count) __barrier_sync(0);
}

// A row's level, counted from the first that the block sweeps now, and the number of those.
struct Step {
  int own, count;
};

// Leaves the row's result in results[row], unless `row` is negative. Steps do not fall from thread to thread, so a warp
// only passes barriers before and after its own. This loop sets the pace, so it has versions for the usual `Lanes`.
template <int Lanes, class Share>
__device__ void sweep_levels(const Share &share, Step step, int lanes, Shared results, int row) {
  const int first = uniform(step.own), last = uniform(step.own, kWarpSize - 1);
  const Shared own = results + row;
  pass_barriers(first);
#pragma unroll 1
  for (int now = first; now <= last; ++now) {
    Scalar sum = now == step.own ? share.template finish<Lanes != 0>(results) : Scalar(0);
    for (int bits = 1; bits < (Lanes ? Lanes : lanes); bits *= 2) sum += exchange_lanes(kFullWarp, sum, bits);
    if (now == step.own && row >= 0) own[0] = sum;
    __barrier_sync(0);
  }
}

template <int B, int Held, class Stored, bool Backward>
__global__ void __launch_bounds__(bound_on_threads(held_bytes(B, Held)), bound_on_blocks(held_bytes(B, Held)))
    sweep_kernel(Sweep s) {
  extern __shared__ Scalar by_slot[]; // and then one point of zeros
  __shared__ Index t;
  __shared__ unsigned stamp;
  __shared__ Tile tile;  // which spares registers
  s.backward = Backward; // now known to the compiler
  const int b = B == kAnyBlock ? s.block : B, thread = int(threadIdx.x), threads = int(blockDim.x);

  // Tickets go out in dependency order, so a block waits only for blocks that already run.
  if (thread == 0) {
    const unsigned long long drawn = atomicAdd(s.counter, 1);
    const auto ticket = Index(unsigned(drawn));
    if (ticket == s.tiles - 1) atomicAdd(s.counter, (1ULL << 32) - s.tiles);
    stamp = unsigned(drawn >> 32) + 1;
    t = Backward ? s.tiles - 1 - ticket : ticket;
    tile = s.tile[t];
  }
  if (thread < B) by_slot[s.largest_tile * B + thread] = 0;
  __syncthreads();
  const int rows = uniform(tile.size * b), lane_bits = uniform(lane_bits_for(tile.longest[Backward], Held));
  const int lanes = 1 << lane_bits, batch = threads >> lane_bits;
  const auto row_at = [&](int turn) { return unsigned(Backward ? rows - 1 - turn : turn); };
  const auto place_at = [&](int turn) { return tile.begin + Index(row_at(turn) / b); };
  const auto level_at = [&](int turn) -> int { return load_early(s.level + place_at(turn)); };

  for (int first = 0; first < rows; first += batch) {
    const int last = min(first + batch, rows) - 1, turn = min(first + (thread >> lane_bits), last);
    const int lane = thread & (lanes - 1), within = int(row_at(turn) % b);
    const bool is_active = first + (thread >> lane_bits) <= last;
    const int row = is_active && lane == 0 ? int(row_at(turn)) : -1;
    const int first_level = level_at(first), own_level = level_at(turn), last_level = level_at(last);
    const Index place = place_at(turn), target = Backward ? load_early(s.unknown + place) : place;
    CsrIndex k = tile.neighbour[Backward] + thread;
    const CsrIndex neighbours_end = first == 0 ? tile.neighbour[Backward + 1] : 0;
    Index neighbour = k < neighbours_end ? load_early(s.neighbour + k) : 0;
    RowShare<B, Held, Stored> share(s, place, within, lane, lanes, is_active, s.largest_tile);

    while (k < neighbours_end) {
      if (Flag(s.written[neighbour]).load(cuda::memory_order_acquire) != stamp) continue;
      if ((k += threads) < neighbours_end) neighbour = load_early(s.neighbour + k);
    }
    if (uniform(tile.neighbour[Backward] < neighbours_end)) __syncthreads();
    share.subtract_outer();
    __syncwarp();

    const Shared results{unsigned(uniform(int(__cvta_generic_to_shared(by_slot))))};
    const Step step{abs(own_level - first_level), abs(last_level - first_level) + 1};
    share.refer_to(results);
    if (Held == 0 || lanes > 8) sweep_levels<0>(share, step, lanes, results, row);
    else if (lanes == 1) sweep_levels<1>(share, step, lanes, results, row);
    else if (lanes == 2) sweep_levels<2>(share, step, lanes, results, row);
    else if (lanes == 4) sweep_levels<4>(share, step, lanes, results, row);
    else sweep_levels<8>(share, step, lanes, results, row);
    if (row >= 0) s.out[Count(target) * b + within] = results[row];
    pass_barriers(uniform(step.count - 1 - step.own, kWarpSize - 1));
  }

  if (tile.neighbour[!Backward] == tile.neighbour[!Backward + 1]) return; // no tile waits for this one
  __syncthreads();
  if (thread == 0) Flag(s.written[t]).store(stamp, cuda::memory_order_release);
}

// A tile's levels run one after the other, so small blocks are the fastest while there are enough tiles to fill the
// device. The shortest rows have too few levels to pay for many turns of loads.
int most_threads_for(const Sweep &s, int bytes) {
  constexpr Count kThreadsToFill = 768; // a multiprocessor
  const int least = bytes <= 32 ? 256 : 128;
  const int multiprocessors = Device::get().multiprocessors();
  int threads = kSweepThreads;
  while (threads > least && Count(s.tiles_at_once) * threads / 2 >= kThreadsToFill * multiprocessors) threads /= 2;
  return threads;
}

template <int B, int Held>
void launch_sweep(const Sweep &s) {
  const Count wanted = Count(s.largest_tile) * s.block << lane_bits_for(s.longest, Held);
  const auto threads =
      unsigned(std::min<Count>(ceil_div(wanted, kWarpSize) * kWarpSize, most_threads_for(s, held_bytes(B, Held))));
  const std::size_t bytes = (std::size_t(s.largest_tile) * s.block + B) * sizeof(Scalar);
  with_precision(s.precision, [&](auto stored) {
    using Stored = decltype(stored);
    const auto kernel = s.backward ? sweep_kernel<B, Held, Stored, true> : sweep_kernel<B, Held, Stored, false>;
    kernel<<<unsigned(s.tiles), threads, bytes, current_stream()>>>(s);
  });
  check_cuda(cudaGetLastError(), "kernel launch");
}

} // namespace

void sweep(const Sweep &s) {
  if (s.tiles == 0) return;
  with_block_size(s.block, [&](auto size) {
    constexpr int kBlock = decltype(size)::value;
    if constexpr (kBlock != 1) launch_sweep<kBlock, kBlock == kAnyBlock ? 0 : kBlock <= 5 ? 3 : 2>(s);
    else if (s.longest <= 3) launch_sweep<1, 3>(s);
    else if (s.longest <= 4) launch_sweep<1, 4>(s);
    else launch_sweep<1, 8>(s);
  });
}

} // namespace slant::device
