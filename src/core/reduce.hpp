// Reductions that are written once and run on either executor.
#pragma once

#include "core/parallel.hpp"

#ifdef __CUDACC__
#include "core/grid_reduction.hpp"
#endif

#include <functional>

namespace slant {

#ifdef __CUDACC__
inline constexpr int kReduceThreads = 256;

template <class T, class Element, class Combine>
__global__ void __launch_bounds__(kReduceThreads)
    reduce_kernel(Count n, Element element, Combine combine, ReductionScratch scratch, T *result) {
  await_earlier_kernels();
  T own[1] = {};
  for (Count i = thread_index(); i < n; i += thread_count()) own[0] = combine(own[0], element(i));
  reduce_grid<kReduceThreads>(own, 1, combine, scratch, [=](int, T total) { *result = total; });
}
#endif

// Combines T{} with element(0), ..., element(n - 1), in the same way on every run. Waits for queued work.
template <class T, class Element, class Combine>
T reduce([[maybe_unused]] const Executor &exec, Count n, const Element &element, const Combine &combine) {
#ifdef __CUDACC__
  if (exec.on_device()) {
    const PinnedArray<T> result = allocate_pinned<T>(exec, 1);
    const auto kernel = reduce_kernel<T, Element, Combine>;
    launch(kernel, threads_to_reduce(kernel, n, kReduceThreads, sizeof(T)), kReduceThreads, n, element, combine,
           Device::get().scratch(), result.get());
    exec.synchronize();
    return *result;
  }
#endif
  T result{};
  for (Count i = 0; i < n; ++i) result = combine(result, element(i));
  return result;
}

// Several sums that are taken in one pass.
template <class T, int N>
struct Totals {
  T of[N];

  SLANT_HD T operator[](int k) const { return of[k]; }
  SLANT_HD friend Totals operator+(Totals a, const Totals &b) {
    for (int k = 0; k < N; ++k) a.of[k] += b.of[k];
    return a;
  }
};

// NaN wins, so that it cannot pass for a small value.
struct Larger {
  template <class T>
  SLANT_HD T operator()(T a, T b) const {
    return a > b || a != a ? a : b; // NOLINT(misc-redundant-expression): T may be an integer, so no isnan()
  }
};

template <class Element>
auto sum_of(const Executor &exec, Count n, const Element &element) {
  return reduce<decltype(element(0))>(exec, n, element, std::plus<>{});
}

// Of values that are not negative.
template <class Element>
auto largest_of(const Executor &exec, Count n, const Element &element) {
  return reduce<decltype(element(0))>(exec, n, element, Larger{});
}

} // namespace slant
