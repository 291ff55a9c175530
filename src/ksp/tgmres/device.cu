#include "core/cuda.hpp"
#include "ksp/tgmres/kernels.hpp"

#include <cub/thread/thread_load.cuh>
#include <cub/warp/warp_reduce.cuh>

#include <algorithm>
#include <atomic>
#include <cstring>

namespace slant::device {
namespace {

constexpr int kProjectThreads = 256, kProjectWarps = kProjectThreads / kWarpSize, kProjectBlocksPerProcessor = 2;
constexpr int kCombineThreads = 128;
// The columns whose sums fit in a thread's registers. More are split among groups of blocks.
constexpr int kWidestGroup = 128 / std::max<int>(sizeof(Scalar), 8), kWidthStep = kWidestGroup / 4;
// The coefficients that travel as arguments of one launch.
constexpr int kLaunchColumns = 64;

// A combining thread keeps 16 bytes of each column in flight.
template <class Stored>
constexpr int kRowsPerThread = 16 / sizeof(Stored);

// A projecting thread has room for about 128 bytes in flight beside its sums.
template <class Stored, int Width>
constexpr int kProjectRows = std::clamp<int>(128 / (Width * sizeof(Stored)), 1, 4);

// Group blockIdx.y takes up to Width columns. Its last block to finish adds up the blocks' sums in a fixed order.
template <class Stored, int Width>
__global__ void __launch_bounds__(kProjectThreads, kProjectBlocksPerProcessor)
    project_columns(BasisView basis, int count, int group_size, const Scalar *w, Scalar *sums) {
  constexpr int kRows = kProjectRows<Stored, Width>, kSums = 2 * Width + 1, kSlices = kProjectThreads / kSums;
  const int first = int(blockIdx.y) * group_size, width = min(group_size, count - first);
  const Stored *const columns = basis.column<Stored>(first), *const last_column = basis.column<Stored>(count - 1);

  Scalar own[kSums] = {};
  for (Count chunk = blockIdx.x; chunk * kRows * kProjectThreads < basis.rows; chunk += gridDim.x) {
    Stored v[kRows][Width], last[kRows];
    Scalar operand[kRows];
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const Count i = (chunk * kRows + r) * kProjectThreads + threadIdx.x;
      const bool inside = i < basis.rows;
      operand[r] = inside ? load_early(w + i) : Scalar(0);
      last[r] = inside ? load_early(last_column + i) : Stored(0);
#pragma unroll
      for (int j = 0; j < Width; ++j)
        v[r][j] = inside && j < width ? load_early(columns + j * basis.stride + i) : Stored(0);
    }
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
#pragma unroll
      for (int j = 0; j < Width; ++j) {
        const Scalar conjugated = conjugate(Scalar(v[r][j]));
        own[j] += conjugated * operand[r];
        own[Width + j] += conjugated * Scalar(last[r]);
      }
      own[2 * Width] += conjugate(operand[r]) * operand[r];
    }
  }

  using Reduce = cub::WarpReduce<Scalar>;
  __shared__ typename Reduce::TempStorage reduce_scratch[kProjectWarps];
  __shared__ Scalar shared[std::max(kProjectWarps, kSlices)][kSums];
  __shared__ bool is_last;
  const int warp = int(threadIdx.x) / kWarpSize, sum = int(threadIdx.x) % kSums, slice = int(threadIdx.x) / kSums;
  const auto add_shared = [&](int parts) {
    Scalar total = 0;
    for (int part = 0; part < parts; ++part) total += shared[part][sum];
    return total;
  };
#pragma unroll
  for (int s = 0; s < kSums; ++s) {
    const Scalar total = Reduce(reduce_scratch[warp]).Sum(own[s]);
    if (threadIdx.x % kWarpSize == 0) shared[warp][s] = total;
  }
  __syncthreads();
  Scalar *const partial_sums = basis.scratch.partial_sums + Count(blockIdx.y) * gridDim.x * kSums;
  if (slice == 0) {
    partial_sums[blockIdx.x * kSums + sum] = add_shared(kProjectWarps);
    __threadfence();
  }
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicInc(basis.scratch.tickets + blockIdx.y, gridDim.x - 1) == gridDim.x - 1;
  __syncthreads();
  if (!is_last) return;

  __threadfence(); // and the loads bypass L1, which may hold an old copy of a line shared with another group
  if (slice < kSlices) {
    Scalar total = 0;
#pragma unroll 16
    for (int block = slice; block < int(gridDim.x); block += kSlices)
      total += cub::ThreadLoad<cub::LOAD_CG>(partial_sums + block * kSums + sum);
    shared[slice][sum] = total;
  }
  __syncthreads();
  if (slice > 0) return;
  if (sum < 2 * Width && sum % Width < width) sums[sum / Width * count + first + sum % Width] = add_shared(kSlices);
  if (sum == 2 * Width && blockIdx.y == 0) sums[2 * count] = add_shared(kSlices);
}

template <class Stored, int Width = kWidthStep>
void launch_project(const Executor &exec, const BasisView &basis, int count, const Scalar *w, Scalar *sums) {
  const auto group_size = int(ceil_div(count, ceil_div(count, kWidestGroup)));
  if constexpr (Width < kWidestGroup)
    if (group_size > Width) return launch_project<Stored, Width + kWidthStep>(exec, basis, count, w, sums);
  const Count groups = ceil_div(count, group_size),
              chunks = ceil_div(basis.rows, kProjectRows<Stored, Width> * kProjectThreads);
  const dim3 grid(unsigned(std::max<Count>(1, std::min(chunks, basis.scratch.blocks / groups))), unsigned(groups));
  project_columns<Stored, Width><<<grid, kProjectThreads, 0, stream_of(exec)>>>(basis, count, group_size, w, sums);
  check_cuda(cudaGetLastError(), "kernel launch");
}

// All ones is a NaN that arithmetic does not produce.
using Word = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;
constexpr int kPendingByte = 0xFF;

// Returns as the results arrive, several microseconds before the stream reports that it is idle. The stream is asked
// now and then, in case the kernel failed or a result looks pending.
void await(const Executor &exec, const volatile Word *results, std::size_t count) {
  constexpr unsigned kLooksPerQuery = 1 << 16;
  for (unsigned looks = 1; count > 0; ++looks) {
    if (results[count - 1] != ~Word(0)) --count;
    if (looks % kLooksPerQuery != 0) continue;
    if (const cudaError_t status = cudaStreamQuery(stream_of(exec)); status != cudaErrorNotReady)
      return check_cuda(status, "projection");
  }
  std::atomic_thread_fence(std::memory_order_acquire);
}

struct Coefficients {
  int first_column;
  Scalar of[kLaunchColumns];
};

// It starts from the last rows, which the projection has just left in the L2 cache.
template <class Stored>
__global__ void __launch_bounds__(kCombineThreads)
    combine_columns(BasisView basis, Combination combination, const __grid_constant__ Coefficients coefficients) {
  constexpr int kRows = kRowsPerThread<Stored>;
  const Count first_row = Count(gridDim.x - 1 - blockIdx.x) * kRows * kCombineThreads + threadIdx.x;
  Count row[kRows];
  Scalar sum[kRows];
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    row[r] = first_row + r * kCombineThreads;
    sum[r] = combination.base && row[r] < basis.rows ? combination.base[row[r]] : Scalar(0);
  }
#pragma unroll 4
  for (int j = 0; j < combination.count; ++j) {
    const Stored *const column = basis.column<Stored>(coefficients.first_column + j);
#pragma unroll
    for (int r = 0; r < kRows; ++r)
      sum[r] += coefficients.of[j] * Scalar(load_once(column + min(row[r], basis.rows - 1)));
  }
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    if (row[r] >= basis.rows) return;
    Scalar result = sum[r] * combination.scale;
    if (combination.column != Combination::kNoColumn)
      result = Scalar(basis.column<Stored>(combination.column)[row[r]] = Stored(result));
    combination.out[row[r]] = result;
  }
}

template <class Stored>
void launch_combine(const Executor &exec, const BasisView &basis, const Combination &whole) {
  const Count threads = ceil_div(basis.rows, kRowsPerThread<Stored> * kCombineThreads) * kCombineThreads;
  Coefficients coefficients{};
  Combination part = whole;
  for (int first = 0; first == 0 || first < whole.count; first += kLaunchColumns) {
    const bool is_last = first + kLaunchColumns >= whole.count;
    part.count = is_last ? whole.count - first : kLaunchColumns;
    part.scale = is_last ? whole.scale : 1;
    part.column = is_last ? whole.column : Combination::kNoColumn;
    coefficients.first_column = first;
    std::copy_n(whole.coefficient + first, part.count, coefficients.of);
    launch(exec, combine_columns<Stored>, threads, kCombineThreads, basis, part, coefficients);
    part.base = whole.out;
  }
}

} // namespace

ProjectScratchSize project_scratch_size(int columns) {
  const int blocks = kProjectBlocksPerProcessor * multiprocessor_count();
  const Count groups = ceil_div(columns, kWidestGroup);
  return {blocks, std::max<Count>(blocks, groups) * (2 * kWidestGroup + 1), groups};
}

void project(const Executor &exec, const BasisView &basis, int count, const Scalar *w, Scalar *sums) {
  const std::size_t words = (2 * count + 1) * sizeof(Scalar) / sizeof(Word);
  std::memset(sums, kPendingByte, words * sizeof(Word));
  (basis.is_single ? launch_project<Single> : launch_project<Scalar>)(exec, basis, count, w, sums);
  await(exec, reinterpret_cast<const Word *>(sums), words);
}

void combine(const Executor &exec, const BasisView &basis, const Combination &combination) {
  (basis.is_single ? launch_combine<Single> : launch_combine<Scalar>)(exec, basis, combination);
}

} // namespace slant::device
