#include "core/dispatch.hpp"
#include "pc/sweep/kernels.hpp"

#include <array>

namespace slant::host {
namespace {

// Sets `result` for one point. `tile` holds the results so far, by slot.
template <int B, class Stored>
void sweep_point(const Sweep &s, Count place, const Scalar *tile, Scalar *result) {
  const Count b = B == kAnyBlock ? s.block : B;
  std::array<Scalar, std::max(B, 1)> registers;
  Scalar *const sum = B == kAnyBlock ? result : registers.data();
  const auto *const value = static_cast<const Stored *>(s.value);
  const auto subtract = [&](Count entry, const Scalar *x) {
    for (Count c = 0; c < b; ++c)
      for (Count r = 0; r < b; ++r) sum[r] -= Scalar(value[(entry * b + c) * b + r]) * x[c];
  };

  const bool is_by_place = s.backward || !s.inverse_pivot;
  for (Count r = 0; r < b; ++r) sum[r] = is_by_place ? s.in[place * b + r] * s.scale : Scalar(0);
  for (Count c = 0; c < b && !is_by_place; ++c)
    for (Count r = 0; r < b; ++r) sum[r] += s.inverse_pivot[(place * b + c) * b + r] * s.in[s.unknown[place] * b + c];
  for (CsrIndex k = s.outer_start[place]; k < s.outer_start[place + 1]; ++k) {
    const Index column = s.outer_column[k];
    if (column >= 0) subtract(k, s.out + column * b);
    else if (s.lagged) subtract(k, s.lagged + ~column * b);
  }
  for (CsrIndex k = s.inner_start[place]; k < s.inner_start[place + 1]; ++k)
    subtract(k, tile + s.inner_slot[k - s.first_inner] * b);

  Scalar *const out = s.out + (s.backward ? s.unknown[place] : place) * b;
  for (Count r = 0; r < b; ++r) out[r] = result[r] = sum[r];
}

template <int B, class Stored, bool Backward>
__attribute__((flatten)) void sweep_tiles(Sweep s) {
  s.backward = Backward; // now known to the compiler
  std::array<Scalar, kLargestTile> results;
  for (Index turn = 0; turn < s.tiles; ++turn) {
    const Tile tile = s.tile[Backward ? s.tiles - 1 - turn : turn];
    for (Count k = 0; k < tile.size; ++k) {
      const Count slot = Backward ? tile.size - 1 - k : k;
      sweep_point<B, Stored>(s, tile.begin + slot, results.data(),
                             results.data() + slot * (B == kAnyBlock ? s.block : B));
    }
  }
}

} // namespace

void sweep(const Sweep &sweep) {
  with_block_size(sweep.block, [&](auto size) {
    constexpr int kBlock = decltype(size)::value;
    with_precision(sweep.precision, [&](auto stored) {
      using Stored = decltype(stored);
      (sweep.backward ? sweep_tiles<kBlock, Stored, true>(sweep) : sweep_tiles<kBlock, Stored, false>(sweep));
    });
  });
}

} // namespace slant::host
