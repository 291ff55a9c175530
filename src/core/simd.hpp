// Vector arithmetic for the host kernels, in one portable binary.
#pragma once

#include "core/types.hpp"

#include <cstring>
#include <type_traits>
#include <utility>

namespace slant {

#if defined(__x86_64__) && !defined(__AVX2__)
template <class Kernel>
__attribute__((flatten, target("avx2"))) void run_with_avx2(const Kernel &kernel) {
  kernel();
}

// Tuning this version too would take most of the build's time.
template <class Kernel>
__attribute__((cold, noinline)) void run_without_avx2(const Kernel &kernel) {
  kernel();
}

// Runs a kernel, with all that it calls, in the widest vectors that the processor has. No version uses fused
// multiply-add, so all give the same bits.
template <class Kernel>
void run_vectorised(const Kernel &kernel) {
  __builtin_cpu_supports("avx2") ? run_with_avx2(kernel) : run_without_avx2(kernel);
}
#else
template <class Kernel>
__attribute__((flatten)) void run_vectorised(const Kernel &kernel) {
  kernel();
}
#endif

// For a kernel that streams through memory, and is about to read these values.
template <class Stored>
void prefetch(const Stored *values, int count) {
  constexpr int kLine = 64 / sizeof(Stored), kAhead = 4096 / sizeof(Stored); // far enough to hide memory's latency
  for (int v = 0; v < count; v += kLine) __builtin_prefetch(values + v + kAhead, 0, 2);
}

// Consecutive scalars that +, - and * treat one by one. A complex number is a vector already.
#ifdef PETSC_USE_COMPLEX
using Pack = Scalar;
#else
using Pack = Real __attribute__((vector_size(32)));
#endif
inline constexpr int kPackSize = sizeof(Pack) / sizeof(Scalar);

// Both convert if memory holds single precision.
#ifdef PETSC_USE_COMPLEX
template <class Stored>
Pack load_pack(const Stored *from) {
  return Pack(*from);
}
template <class Stored>
void store_pack(Stored *to, Pack pack) {
  *to = Stored(pack);
}
#else
template <class Stored>
struct StoredPack {
  using Type __attribute__((vector_size(kPackSize * sizeof(Stored)))) = Stored;
};
template <class Stored>
Pack load_pack(const Stored *from) {
  typename StoredPack<Stored>::Type stored;
  std::memcpy(&stored, from, sizeof(stored));
  if constexpr (std::is_same_v<Stored, Real>) return stored;
  else return Pack{stored[0], stored[1], stored[2], stored[3]};
}
template <class Stored>
void store_pack(Stored *to, Pack pack) {
  const auto stored = __builtin_convertvector(pack, typename StoredPack<Stored>::Type);
  std::memcpy(to, &stored, sizeof(stored));
}
#endif

// {element(0), element(1), ...}
template <class Element, int... K>
Pack make_pack(const Element &element, std::integer_sequence<int, K...>) {
  return Pack{element(K)...};
}
template <class Element>
Pack make_pack(const Element &element) {
  return make_pack(element, std::make_integer_sequence<int, kPackSize>{});
}

inline Scalar sum_of(Pack pack) {
  Scalar values[kPackSize], sum = 0;
  store_pack(values, pack);
  for (const Scalar value : values) sum += value;
  return sum;
}

inline Pack broadcast(Scalar value) {
  return make_pack([=](int) { return value; });
}

#ifdef PETSC_USE_COMPLEX
inline Pack keep_where_nonzero(Pack test, Pack pack) { return is_zero(test) ? Pack(0) : pack; }
inline Pack keep_where_set(std::uint32_t bits, int first, Pack pack) { return bits >> first & 1 ? pack : Pack(0); }
#else
using PackMask = decltype(Pack{} == Pack{});

inline Pack conjugate(Pack pack) { return pack; }
inline Pack keep_where_nonzero(Pack test, Pack pack) { return Pack(PackMask(pack) & (test != 0)); }

// Keeps element k if bit first + k is set, and zeroes it otherwise.
inline Pack keep_where_set(std::uint32_t bits, int first, Pack pack) {
  using Word = std::remove_reference_t<decltype(PackMask{}[0])>;
  PackMask bit{};
  for (int k = 0; k < kPackSize; ++k) bit[k] = Word(1) << (first + k);
  return Pack(PackMask(pack) & ((bit & Word(bits)) == bit));
}
#endif

} // namespace slant
