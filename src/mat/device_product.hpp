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

template <class Ending>
__device__ void finish_row(const Product &product, Count row, Scalar sum, Scalar *terms) {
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

// A fused product must reach every row.
template <class Rows>
void launch_product(const Rows &rows, Count threads, const Product &product) {
  if (!product.is_fused()) return launch(plain_product<Rows>, threads, Rows::kThreads, rows, product);
  const auto kernel = fused_product<Rows>;
  launch(kernel, threads_to_reduce(kernel, threads, Rows::kThreads, FusedEnding::kSums * sizeof(Scalar)),
         Rows::kThreads, rows, product, int(ceil_div(threads, Rows::kThreads)), Device::get().scratch());
}

} // namespace slant::device
