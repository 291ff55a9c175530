// The kernel that all formats share: a format sums rows, and the product's ending finishes them.
//
// A format is a type with kThreads and kLeastBlocks, its launch bounds, and with
//   template <class Ending> __device__ void sum_rows(Count thread, const Product &, Scalar *terms) const;
// All threads of a block make that call together, once or several times.
#pragma once

#include "core/grid_reduction.hpp"
#include "core/product.hpp"
#include "sparse/csr.hpp"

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
  __device__ friend GroupSum load_fresh(const GroupSum *address) {
    GroupSum group;
    for (int v = 0; v < kGroupVectors; ++v) group.of[v] = slant::load_fresh(address->of + v);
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
    for (int v = 0; v < kGroupVectors; ++v)
      if (v < p.vectors.count) store_row(p, v * p.vectors.y_stride + row, sum.of[v]);
  }
};

template <class Ending>
__device__ void finish_row(const Product &product, Count row, const typename Ending::Sum &sum, Scalar *terms) {
  Ending::finish(product, row, Ending::load(product, row), sum, terms);
}

// This lane's share of a run of CSR entries that `lanes` lanes take in turn. load(address) reads the matrix, and
// gather(column) reads x.
template <int AtOnce, class Load, class Gather>
__device__ auto sum_entries_by(const Load &load, const Gather &gather, const Index *columns, const Scalar *values,
                               Span entries, int lane, int lanes) {
  using Sum = decltype(gather(0));
  Sum sum{};
  for (Count first = Count(entries.begin) + lane; first < entries.end; first += AtOnce * lanes) {
    Index column[AtOnce];
    Scalar value[AtOnce];
#pragma unroll
    for (int e = 0; e < AtOnce; ++e) {
      const Count k = first + e * lanes;
      column[e] = k < entries.end ? load(columns + k) : -1;
      value[e] = k < entries.end ? load(values + k) : Scalar(0);
    }
#pragma unroll
    for (int e = 0; e < AtOnce; ++e) sum += value[e] * (column[e] < 0 ? Sum{} : gather(column[e]));
  }
  return sum;
}

inline constexpr int kEntriesAtOnce = 4;
template <class Ending>
__device__ auto sum_entries(const Product &product, const Index *columns, const Scalar *values, Span entries, int lane,
                            int lanes) {
  const auto load = [](const auto *address) { return load_once(address); };
  const auto gather = [&](Index column) { return Ending::gather(product, column); };
  return sum_entries_by<kEntriesAtOnce>(load, gather, columns, values, entries, lane, lanes);
}

template <class Rows>
__global__ void __launch_bounds__(Rows::kThreads, resident_blocks(Rows::kThreads, Rows::kLeastBlocks))
    plain_product(Rows rows, Product product) {
  await_earlier_kernels();
  rows.template sum_rows<RowEnding>(thread_index(), product, nullptr);
}

// The terms of the dots take registers of their own.
template <class Rows>
__global__ void __launch_bounds__(Rows::kThreads, Rows::kLeastBlocks > 4 ? 4 : Rows::kLeastBlocks)
    fused_product(Rows rows, Product product, int turns_end, ReductionScratch scratch) {
  await_earlier_kernels();
  const SumsView &sums = product.dots.sums;
  Scalar terms[FusedEnding::kSums] = {};
  for (int turn = int(blockIdx.x); turn < turns_end; turn += int(gridDim.x))
    rows.template sum_rows<FusedEnding>(Count(turn) * Rows::kThreads + threadIdx.x, product, terms);
  reduce_grid<Rows::kThreads>(terms, sums.count, std::plus<>{}, scratch, [&](int k, Scalar sum) { sums.set(k, sum); });
}

// The sums of a group take twice the registers.
template <class Rows>
__global__ void __launch_bounds__(Rows::kThreads, Rows::kLeastBlocks / 2) group_product(Rows rows, Product product) {
  await_earlier_kernels();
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
  if (product.dots.sums.count == 0) return launch(plain_product<Rows>, threads, Rows::kThreads, rows, product);
  const auto kernel = fused_product<Rows>;
  launch(kernel, threads_to_reduce(kernel, threads, Rows::kThreads, FusedEnding::kSums * sizeof(Scalar)),
         Rows::kThreads, rows, product, int(ceil_div(threads, Rows::kThreads)), Device::get().scratch());
}

} // namespace slant::device
