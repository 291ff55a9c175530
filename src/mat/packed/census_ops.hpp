// Concurrent operations on a census. A lookup that races with an insertion may miss, which is safe.
#pragma once

#include "core/parallel.hpp"
#include "mat/packed/census.hpp"

#include <cstring>

namespace slant {

inline constexpr CensusView::Key kGoldenRatio = 0x9E3779B97F4A7C15ULL;

SLANT_HD inline CensusView::Key bits_of(Real value) {
  CensusView::Key bits = 0;
  memcpy(&bits, &value, sizeof(value));
  return bits;
}

SLANT_HD inline bool same_bits(Scalar a, Scalar b) {
  return bits_of(real_part(a)) == bits_of(real_part(b)) && bits_of(imaginary_part(a)) == bits_of(imaginary_part(b));
}

// Unique for real values. Complex ones may collide, so a lookup checks the value too.
SLANT_HD inline CensusView::Key key_of(Scalar value) {
  const CensusView::Key mixed = bits_of(imaginary_part(value)) * kGoldenRatio;
  const CensusView::Key key = bits_of(real_part(value)) ^ mixed ^ mixed >> 33;
  return key ? key : 1;
}

SLANT_HD inline Index bucket_of(const CensusView::Set &set, CensusView::Key key, Index probe) {
  return set.first_bucket + Index((((key ^ key >> 32) * kGoldenRatio >> 40) + probe) & (set.bucket_count - 1));
}

SLANT_HD inline void insert(const CensusView &census, Index diagonal, Scalar value) {
  const CensusView::Set set = census.sets[diagonal];
  const CensusView::Key key = key_of(value);
  const volatile Index &size = census.sizes[diagonal];
  for (Index probe = 0; probe < set.bucket_count && size <= set.capacity; ++probe) {
    const Index bucket = bucket_of(set, key, probe);
    CensusView::Key found = census.keys[bucket];
    if (found == 0) found = atomic_compare_exchange(census.keys + bucket, CensusView::Key(0), key);
    if (found == key) return;
    if (found != 0) continue;
    if (const Index code = atomic_add(census.sizes + diagonal, 1) + 1; code <= set.capacity) {
      census.dictionary[set.dictionary + code] = value;
      census.codes[bucket] = std::uint8_t(code);
    }
    return;
  }
}

// Zero if the value has no code.
SLANT_HD inline int code_of(const CensusView &census, Index diagonal, Scalar value) {
  const CensusView::Set set = census.sets[diagonal];
  const CensusView::Key key = key_of(value);
  for (Index probe = 0; probe < set.bucket_count; ++probe) {
    const Index bucket = bucket_of(set, key, probe);
    if (census.keys[bucket] == 0) break;
    if (census.keys[bucket] != key) continue;
    const int code = census.codes[bucket];
    return same_bits(census.dictionary[set.dictionary + code], value) ? code : 0;
  }
  return 0;
}

// Reading first keeps millions of threads from storing to one address.
SLANT_HD inline void note_finding(Index *flag) {
  if (!*flag) *flag = 1;
}

} // namespace slant
