#pragma once

#include <cstdint>

namespace slant::model {

// A repeatable number in [0, 1) for each pair of integers.
inline double Noise(std::int64_t a, std::int64_t b) {
  constexpr std::uint64_t kSpread = 0x9E3779B97F4A7C15ULL, kMix = 0xD6E8FEB86659FD93ULL;
  std::uint64_t bits = kSpread * std::uint64_t(a) + std::uint64_t(b) + 1;
  bits = kMix * (bits ^ bits >> 31);
  bits = kMix * (bits ^ bits >> 31);
  return double((bits ^ bits >> 32) >> 11) * 0x1p-53;
}

} // namespace slant::model
