// Loops that are written once and run on either executor. A file that uses them is compiled by nvcc in a CUDA build.
#pragma once

#include "core/buffer.hpp"

#include <algorithm>

#ifdef __CUDACC__
#include "core/cuda.hpp"
#elif defined(SLANT_HAVE_CUDA)
#error "list this file among the portable sources in src/CMakeLists.txt"
#endif

#define SLANT_LAMBDA [=] SLANT_HD

namespace slant {

#ifdef __CUDACC__
// Small blocks spread a short loop over the GPU, but a long one would wait for their scheduling.
inline int loop_block_size(Count threads) { return threads < 1 << 20 ? 128 : 256; }

template <class Body>
__global__ void for_each_kernel(Count n, Body body) {
  await_earlier_kernels();
  const Count i = thread_index();
  if (i < n) body(i);
}
#endif

// Calls body(i) for 0 <= i < n: in order on the host, concurrently on the device.
template <class Body>
void for_each([[maybe_unused]] const Executor &exec, Count n, const Body &body) {
#ifdef __CUDACC__
  if (exec.on_device()) return launch(for_each_kernel<Body>, n, loop_block_size(n), n, body);
#endif
  for (Count i = 0; i < n; ++i) body(i);
}

// {element(0), ..., element(n - 1)}
template <class T, class Element>
Buffer<T> tabulate(const Executor &exec, Count n, const Element &element) {
  Buffer<T> table(exec, n);
  T *const out = table.data();
  for_each(
      exec, n, SLANT_LAMBDA(Count i) { out[i] = T(element(i)); });
  return table;
}

// The next three are static, as must be any function in a header whose lambda has the same type in two files: nvcc
// calls it on the host through a pointer that each file sets for itself.

// {0, 1, ..., n - 1}
template <class T>
static Buffer<T> ascending(const Executor &exec, Count n) {
  return tabulate<T>(
      exec, n, SLANT_LAMBDA(Count i) { return i; });
}

template <class T>
static Buffer<T> repeated(const Executor &exec, Count n, T value) {
  return tabulate<T>(
      exec, n, SLANT_LAMBDA(Count) { return value; });
}

// The values at these positions.
template <class T, class Position>
static Buffer<T> gathered(const Executor &exec, const T *values, const Buffer<Position> &positions) {
  const Position *const position = positions.data();
  return tabulate<T>(
      exec, positions.size(), SLANT_LAMBDA(Count k) { return values[position[k]]; });
}

// Where each of n lists begins when they are stored one after the other.
struct Offsets {
  Buffer<CsrIndex> start; // n + 1 values
  CsrIndex total;
};

template <class Length>
Offsets offsets_of(const Executor &exec, Count n, const Length &length) {
  Buffer<CsrIndex> start(exec, n + 1);
  CsrIndex *const counts = start.data();
  for_each(
      exec, n, SLANT_LAMBDA(Count i) { counts[i] = CsrIndex(length(i)); });
  const CsrIndex total = exec.exclusive_scan(counts, n);
  return {std::move(start), total};
}

// The i in [0, n) for which keep(i) holds, ascending.
template <class Position = Index, class Keep>
Buffer<Position> select(const Executor &exec, Count n, const Keep &keep) {
  const Offsets kept = offsets_of(exec, n, keep);
  Buffer<Position> selected(exec, kept.total);
  const CsrIndex *const position = kept.start.data();
  Position *const out = selected.data();
  for_each(
      exec, kept.total ? n : 0, SLANT_LAMBDA(Count i) {
        if (position[i + 1] > position[i]) out[position[i]] = Position(i);
      });
  return selected;
}

// The atomic operations return the old value. A host loop is serial, so there they are plain.
template <class T>
SLANT_HD T atomic_add(T *address, T value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, Count>) return T(atomicAdd(reinterpret_cast<unsigned long long *>(address), value));
  else return atomicAdd(address, value);
#else
  return std::exchange(*address, *address + value);
#endif
}

template <class T>
SLANT_HD Complex<T> atomic_add(Complex<T> *address, Complex<T> value) {
  return {atomic_add(&address->re, value.re), atomic_add(&address->im, value.im)};
}

template <class T>
SLANT_HD T atomic_max(T *address, T value) {
#ifdef __CUDA_ARCH__
  return atomicMax(address, value);
#else
  return std::exchange(*address, std::max(*address, value));
#endif
}

template <class T>
SLANT_HD T atomic_compare_exchange(T *address, T expected, T desired) {
#ifdef __CUDA_ARCH__
  return atomicCAS(address, expected, desired);
#else
  return *address == expected ? std::exchange(*address, desired) : *address;
#endif
}

// Sets bit `lane` of a word. Iterations 32k to 32k + 31 of a loop must all make the same call, each with its own lane.
SLANT_HD inline void store_lane_bit(std::uint32_t *word, int lane, bool bit) {
#ifdef __CUDA_ARCH__
  const std::uint32_t bits = __ballot_sync(kFullWarp, bit);
  if (lane == 0) *word = bits;
#else
  *word = (lane == 0 ? 0 : *word) | std::uint32_t(bit) << lane;
#endif
}

} // namespace slant
