// Concurrent operations on the dictionaries. A lookup that races with an insertion may miss, which is safe.
#pragma once

#include "core/parallel.hpp"
#include "mat/diagonal/dictionaries.hpp"

#include <cstring>

namespace slant {

inline constexpr DictionariesView::Key kGoldenRatio = 0x9E3779B97F4A7C15ULL;

SLANT_HD inline DictionariesView::Key bits_of(Real value) {
  DictionariesView::Key bits = 0;
  memcpy(&bits, &value, sizeof(value));
  return bits;
}

SLANT_HD inline bool same_bits(Scalar a, Scalar b) {
  return bits_of(real_part(a)) == bits_of(real_part(b)) && bits_of(imaginary_part(a)) == bits_of(imaginary_part(b));
}

// Unique for real values. Complex ones may collide, so a lookup checks the value too.
SLANT_HD inline DictionariesView::Key key_of(Scalar value) {
  const DictionariesView::Key mixed = bits_of(imaginary_part(value)) * kGoldenRatio;
  const DictionariesView::Key key = bits_of(real_part(value)) ^ mixed ^ mixed >> 33;
  return key ? key : 1;
}

SLANT_HD inline Index bucket_of(const DictionariesView::Set &set, DictionariesView::Key key, Index probe) {
  return set.first_bucket + Index((((key ^ key >> 32) * kGoldenRatio >> 40) + probe) & (set.bucket_count - 1));
}

SLANT_HD inline void insert(const DictionariesView &dictionaries, Index diagonal, Scalar value) {
  const DictionariesView::Set set = dictionaries.sets[diagonal];
  const DictionariesView::Key key = key_of(value);
  const volatile Index &size = dictionaries.sizes[diagonal];
  for (Index probe = 0; probe < set.bucket_count && size <= set.capacity; ++probe) {
    const Index bucket = bucket_of(set, key, probe);
    DictionariesView::Key found = dictionaries.keys[bucket];
    if (found == 0) found = atomic_compare_exchange(dictionaries.keys + bucket, DictionariesView::Key(0), key);
    if (found == key) return;
    if (found != 0) continue;
    if (const Index code = atomic_add(dictionaries.sizes + diagonal, 1) + 1; code <= set.capacity) {
      dictionaries.dictionary[set.dictionary + code] = value;
      dictionaries.codes[bucket] = std::uint8_t(code);
    }
    return;
  }
}

// Zero if the value has no code.
SLANT_HD inline int code_of(const DictionariesView &dictionaries, Index diagonal, Scalar value) {
  const DictionariesView::Set set = dictionaries.sets[diagonal];
  const DictionariesView::Key key = key_of(value);
  for (Index probe = 0; probe < set.bucket_count; ++probe) {
    const Index bucket = bucket_of(set, key, probe);
    if (dictionaries.keys[bucket] == 0) break;
    if (dictionaries.keys[bucket] != key) continue;
    const int code = dictionaries.codes[bucket];
    return same_bits(dictionaries.dictionary[set.dictionary + code], value) ? code : 0;
  }
  return 0;
}

// Reading first keeps millions of threads from storing to one address.
SLANT_HD inline void note_finding(Index *flag) {
  if (!*flag) *flag = 1;
}

} // namespace slant
