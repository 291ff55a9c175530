// The kernel that all formats share: a format sums rows, and the product's ending finishes them.
//
// A format is a type with kThreads and kLeastBlocks, its launch bounds, and with
//   template <class Ending> __device__ void sum_rows(Count thread, const Product &, Scalar *terms) const;
// All threads of a block make that call together, once or several times.
#pragma once

#include "core/grid_reduction.hpp"
#include "core/product.hpp"

#include <functional>

namespace slant::device {

// One row of up to kGroupVectors vectors.
struct GroupSum {
  Scalar of[kGroupVectors];

  __device__ friend GroupSum operator*(Scalar value, GroupSum group) {
    for (Scalar &each : group.of) each = value * each;
    return group;
  }
  __device__ GroupSum &operator+=(const GroupSum &other) {
    for (int v = 0; v < kGroupVectors; ++v) of[v] += other.of[v];
    return *this;
  }
  __device__ friend GroupSum exchange_lanes(unsigned mask, GroupSum group, int bits) {
    for (Scalar &each : group.of) each = slant::exchange_lanes(mask, each, bits);
    return group;
  }
};

struct GroupEnding {
  static constexpr int kSums = 0;
  using Sum = GroupSum;
  struct Operands {};

  __device__ static Sum gather(const Product &p, Index column) {
    Sum x;
#pragma unroll
    for (int v = 0; v < kGroupVectors; ++v)
      x.of[v] = v < p.vectors.count ? load_early(p.x + v * p.vectors.x_stride + column) : Scalar(0);
    return x;
  }
  __device__ static Operands load(const Product &, Count) { return {}; }
  __device__ static void finish(const Product &p, Count row, Operands, const Sum &sum, Scalar *) {
#pragma unroll
    for (int v = 0; v < kGroupVectors; ++v) {
      const Count at = v * p.vectors.y_stride + row;
      if (v < p.vectors.count) PlainEnding::finish(p, at, PlainEnding::load(p, at), sum.of[v], nullptr);
    }
  }
};

template <class Ending>
__device__ void finish_row(const Product &product, Count row, const typename Ending::Sum &sum, Scalar *terms) {
  Ending::finish(product, row, Ending::load(product, row), sum, terms);
}

template <class Rows>
__global__ void __launch_bounds__(Rows::kThreads, Rows::kLeastBlocks) plain_product(Rows rows, Product product) {
  rows.template sum_rows<PlainEnding>(thread_index(), product, nullptr);
}

template <class Rows>
__global__ void __launch_bounds__(Rows::kThreads, Rows::kLeastBlocks)
    fused_product(Rows rows, Product product, int turns_end, ReductionScratch scratch) {
  const SumsView &sums = product.dots.sums;
  Scalar terms[FusedEnding::kSums] = {};
  for (int turn = int(blockIdx.x); turn < turns_end; turn += int(gridDim.x))
    rows.template sum_rows<FusedEnding>(Count(turn) * Rows::kThreads + threadIdx.x, product, terms);
  if (sums.count > 0)
    reduce_grid<Rows::kThreads>(terms, sums.count, std::plus<>{}, scratch,
                                [&](int k, Scalar sum) { sums.set(k, sum); });
}

template <class Rows>
__global__ void __launch_bounds__(Rows::kThreads) group_product(Rows rows, Product product) {
  rows.template sum_rows<GroupEnding>(thread_index(), product, nullptr);
}

// For at most kGroupVectors vectors.
template <class Rows>
void launch_group_product(const Rows &rows, Count threads, const Product &product) {
  launch(group_product<Rows>, threads, Rows::kThreads, rows, product);
}

// For one vector. A fused product must reach every row.
template <class Rows>
void launch_product(const Rows &rows, Count threads, const Product &product) {
  if (!product.is_fused()) return launch(plain_product<Rows>, threads, Rows::kThreads, rows, product);
  const auto kernel = fused_product<Rows>;
  launch(kernel, threads_to_reduce(kernel, threads, Rows::kThreads, FusedEnding::kSums * sizeof(Scalar)),
         Rows::kThreads, rows, product, int(ceil_div(threads, Rows::kThreads)), Device::get().scratch());
}

} // namespace slant::device
