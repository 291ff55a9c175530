#include "core/sort.hpp"

#include "core/parallel.hpp"

#ifdef __CUDACC__
#include <cub/device/device_radix_sort.cuh>
#endif

#include <numeric>

namespace slant {
namespace {

constexpr int kDigitBits = 11;

// One pass of a radix sort, which on these short keys is several times as fast as std::stable_sort.
void sort_by_digit(int shift, int bits, Buffer<Key> &keys, Buffer<CsrIndex> &origin) {
  const auto digit = [&](Count k) { return keys.data()[k] >> shift & ((1 << bits) - 1); };
  std::vector<Count> next(1 << bits);
  for (Count k = 0; k < keys.size(); ++k) ++next[digit(k)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), Count(0));
  Buffer<Key> sorted(Executor::host(), keys.size());
  Buffer<CsrIndex> moved(Executor::host(), keys.size());
  for (Count k = 0; k < keys.size(); ++k) {
    const Count target = next[digit(k)]++;
    sorted.data()[target] = keys.data()[k];
    moved.data()[target] = origin.data()[k];
  }
  keys = std::move(sorted);
  origin = std::move(moved);
}

} // namespace

Buffer<CsrIndex> sort_keys(const Executor &exec, Buffer<Key> &keys, int bits) {
  const Count n = keys.size();
  auto origin = ascending<CsrIndex>(exec, n);
  if (n < 2) return origin;
#ifdef __CUDACC__
  if (exec.on_device()) {
    Buffer<Key> spare_keys(exec, n);
    Buffer<CsrIndex> spare_origin(exec, n);
    cub::DoubleBuffer<Key> both_keys(keys.data(), spare_keys.data());
    cub::DoubleBuffer<CsrIndex> both_origins(origin.data(), spare_origin.data());
    run_cub(exec, "sort", [&](void *scratch, std::size_t &bytes) {
      return cub::DeviceRadixSort::SortPairs(scratch, bytes, both_keys, both_origins, n, 0, bits, current_stream());
    });
    if (both_keys.Current() != keys.data()) keys = std::move(spare_keys);
    return std::move(both_origins.Current() == origin.data() ? origin : spare_origin);
  }
#endif
  for (int shift = 0; shift < bits; shift += kDigitBits)
    sort_by_digit(shift, std::min(kDigitBits, bits - shift), keys, origin);
  return origin;
}

Buffer<Index> run_starts(const Executor &exec, const Buffer<Key> &keys) {
  const Key *const key = keys.data();
  return select(
      exec, keys.size(), SLANT_LAMBDA(Count k) { return k == 0 || key[k] != key[k - 1]; });
}

} // namespace slant
