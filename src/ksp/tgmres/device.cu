#include "core/dispatch.hpp"
#include "core/grid_reduction.hpp"
#include "ksp/tgmres/kernels.hpp"

#include <algorithm>
#include <functional>

namespace slant::device {
namespace {

constexpr int kProjectThreads = 256, kProjectBlocksPerProcessor = 2;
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

// Group first_group + blockIdx.y takes up to Width columns.
template <class Stored, int Width>
__global__ void __launch_bounds__(kProjectThreads, kProjectBlocksPerProcessor)
    project_columns(BasisView basis, int count, int first_group, int group_size, const Scalar *w, SumsView sums,
                    ReductionScratch scratch) {
  constexpr int kRows = kProjectRows<Stored, Width>, kSums = 2 * Width + 1;
  const int first = (first_group + int(blockIdx.y)) * group_size, width = min(group_size, count - first);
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

  reduce_grid<kProjectThreads>(own, kSums, std::plus<>{}, scratch, [&](int k, Scalar sum) {
    if (k < 2 * Width && k % Width < width) sums.set(k / Width * count + first + k % Width, sum);
    if (k == 2 * Width && first == 0) sums.set(2 * count, sum);
  });
}

template <class Stored, int Width = kWidthStep>
void launch_project(const BasisView &basis, int count, const Scalar *w, SumsView sums) {
  const auto group_size = int(ceil_div(count, ceil_div(count, kWidestGroup)));
  if constexpr (Width < kWidestGroup)
    if (group_size > Width) return launch_project<Stored, Width + kWidthStep>(basis, count, w, sums);
  const Device &device = Device::get();
  const Count blocks = std::min<Count>(kProjectBlocksPerProcessor * device.multiprocessors(),
                                       ReductionScratch::kBytes / ((2 * Width + 1) * sizeof(Scalar)));
  const Count chunks = ceil_div(basis.rows, kProjectRows<Stored, Width> * kProjectThreads);
  const auto groups = int(ceil_div(count, group_size));
  for (int first = 0; first < groups; first += ReductionScratch::kMostGroups) {
    const int at_once = std::min(groups - first, ReductionScratch::kMostGroups);
    const dim3 grid(unsigned(std::max<Count>(1, std::min(chunks, blocks / at_once))), unsigned(at_once));
    project_columns<Stored, Width>
        <<<grid, kProjectThreads, 0, device.stream()>>>(basis, count, first, group_size, w, sums, device.scratch());
    check_cuda(cudaGetLastError(), "kernel launch");
  }
}

struct Coefficients {
  int first_column;
  Scalar of[kLaunchColumns];
};

// It starts from the last rows, which the projection has just left in the L2 cache.
template <class Stored>
__global__ void __launch_bounds__(kCombineThreads)
    combine_columns(BasisView basis, Combination combination, const __grid_constant__ Coefficients coefficients) {
  await_earlier_kernels();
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
void launch_combine(const BasisView &basis, const Combination &whole) {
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
    launch(combine_columns<Stored>, threads, kCombineThreads, basis, part, coefficients);
    part.base = whole.out;
  }
}

} // namespace

void project(const BasisView &basis, int count, const Scalar *w, SumsView sums) {
  with_precision(basis.precision, [&](auto stored) { launch_project<decltype(stored)>(basis, count, w, sums); });
}

void combine(const BasisView &basis, const Combination &combination) {
  with_precision(basis.precision, [&](auto stored) { launch_combine<decltype(stored)>(basis, combination); });
}

} // namespace slant::device
