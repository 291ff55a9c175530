// Reductions that are written once and run on either executor.
#pragma once

#include "core/parallel.hpp"

#ifdef __CUDACC__
#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#endif

namespace slant {

// Combines `start` with element(0), ..., element(n - 1), in the same way on every run. Waits for queued work.
template <class T, class Element, class Combine>
T reduce([[maybe_unused]] const Executor &exec, Count n, T start, const Element &element, const Combine &combine) {
#ifdef __CUDACC__
  if (exec.on_device()) {
    const auto elements = thrust::make_transform_iterator(thrust::make_counting_iterator(Count(0)), element);
    Buffer<T> result(exec, 1);
    run_cub(exec, "reduction", [&](void *scratch, std::size_t &bytes) {
      return cub::DeviceReduce::Reduce(scratch, bytes, elements, result.data(), n, combine, start, stream_of(exec));
    });
    return fetch(exec, result.data());
  }
#endif
  for (Count i = 0; i < n; ++i) start = combine(start, element(i));
  return start;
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

struct Add {
  template <class T>
  SLANT_HD T operator()(const T &a, const T &b) const {
    return a + b;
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
  return reduce(exec, n, decltype(element(0)){}, element, Add{});
}

// Of values that are not negative.
template <class Element>
auto largest_of(const Executor &exec, Count n, const Element &element) {
  return reduce(exec, n, decltype(element(0)){}, element, Larger{});
}

} // namespace slant
