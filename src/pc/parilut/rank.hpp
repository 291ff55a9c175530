// The order in which entries of the factors are worth keeping.
#pragma once

#include "core/sort.hpp"
#include "sparse/csr.hpp"

#include <cstring>

namespace slant {

enum Side { kLower, kUpper, kSides };

// Positive floats compare as their bits do.
SLANT_HD inline std::uint32_t bits_of(float size) {
  std::uint32_t bits;
  std::memcpy(&bits, &size, sizeof(bits));
  return bits & ~(1U << 31);
}

// A key holds the side, then the magnitude in single precision, then a hash of the position. So keys all but never
// tie, however many values do, and rounding errors seldom change their order. The diagonal outranks everything.
SLANT_HD inline Key key_of(Count i, Count j, Scalar value) {
  if (i == j) return ~Key(0);
  return Key(j > i) << 63 | Key(bits_of(float(magnitude(value)))) << 32 |
         scramble(scramble(std::uint32_t(i)) + std::uint32_t(j));
}

// An entry is kept if its key exceeds the cutoff of its side.
struct Cutoffs {
  Key of[kSides];

  // These keep all but zeros.
  static constexpr Cutoffs lowest() { return {{0xffffffffU, Key(1) << 63 | 0xffffffffU}}; }
  SLANT_HD bool keeps(Key key) const { return key > (key >> 63 ? of[kUpper] : of[kLower]); }
};

// Numbers of entries by side. The diagonal counts on the upper one.
struct Tally {
  Count of[kSides];

  SLANT_HD friend Tally operator+(Tally a, Tally b) { return {{a.of[0] + b.of[0], a.of[1] + b.of[1]}}; }
};

} // namespace slant
