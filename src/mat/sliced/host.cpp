// Host products with the sliced format. A few lanes at a time fill the vector registers.
#include "core/simd.hpp"
#include "mat/host_ending.hpp"
#include "mat/sliced/kernels.hpp"

namespace slant::host {
namespace {

constexpr int kSlicePacks = kSliceLanes / kPackSize;

// Sums the lanes of a slice: all together while all have steps, then a pack at a time, and then one by one.
template <int B, class Stored, class Column>
struct LaneSums {
  const SliceLane *lanes;
  const Stored *values;
  const Column *columns;
  const Index *page_offsets;
  const Scalar *x;

  Count column(int slot) const {
    if constexpr (std::is_same_v<Column, Index>) return columns[slot];
    else return decode(page_offsets, columns[slot]);
  }

  const Stored *values_at(int step, int c, int r) const {
    return values + ((Count(step) * B + c) * B + r) * kSliceLanes;
  }

  // Since the rows are sorted, no lane of an aligned group has more steps than its first, or fewer than its last.
  int common_steps(int first, int count) const { return lanes[first + count - 1].steps; }

  void add_pack(int step, int first, Pack (&sums)[B]) const {
    for (int c = 0; c < B; ++c) {
      const Pack operand = make_pack([&](int k) { return x[column(step * kSliceLanes + first + k) * B + c]; });
      for (int r = 0; r < B; ++r) sums[r] += load_pack(values_at(step, c, r) + first) * operand;
    }
  }

  void add_lane(int step, int l, Scalar (&sums)[B][kSliceLanes]) const {
    for (int c = 0; c < B; ++c) {
      const Scalar operand = x[column(step * kSliceLanes + l) * B + c];
      for (int r = 0; r < B; ++r) {
        const auto value = Scalar(values_at(step, c, r)[l]);
        sums[r][l] += B == 1 ? value * operand : times(value, operand);
      }
    }
  }

  // A hole that meets an Inf gives NaN, so only a slice with a NaN needs the slower sums that skip zeros.
  void skip_holes_if_needed(Scalar (&sums)[B][kSliceLanes]) const {
    Pack all{};
    for (int r = 0; r < B; ++r)
      for (int first = 0; first < kSliceLanes; first += kPackSize) all += load_pack(&sums[r][first]);
    if (!std::isnan(real_part(sum_of(all)))) return;
    for (int l = 0; l < kSliceLanes; ++l) {
      for (int r = 0; r < B; ++r) sums[r][l] = 0;
      for (int step = 0; step < lanes[l].steps; ++step) add_lane(step, l, sums);
    }
  }

  void operator()(int steps, Scalar (&sums)[B][kSliceLanes]) const {
    Pack packs[kSlicePacks][B] = {};
    const int of_all = common_steps(0, kSliceLanes);
    for (int step = 0; step < of_all; ++step) {
      prefetch(values_at(step, 0, 0), B * B * kSliceLanes);
      prefetch(columns + Count(step) * kSliceLanes, kSliceLanes);
#pragma GCC unroll 8
      for (int p = 0; p < kSlicePacks; ++p) add_pack(step, p * kPackSize, packs[p]);
    }
    for (int p = 0; p < kSlicePacks; ++p)
      for (int r = 0; r < B; ++r) store_pack(&sums[r][p * kPackSize], packs[p][r]);
    for (int first = 0; of_all < steps && first < kSliceLanes; first += kPackSize) {
      if (lanes[first].steps == of_all) continue;
      const int of_pack = common_steps(first, kPackSize);
      Pack pack[B];
      for (int r = 0; r < B; ++r) pack[r] = load_pack(&sums[r][first]);
      for (int step = of_all; step < of_pack; ++step) add_pack(step, first, pack);
      for (int r = 0; r < B; ++r) store_pack(&sums[r][first], pack[r]);
      for (int l = first; lanes[first].steps > of_pack && l < first + kPackSize; ++l)
        for (int step = of_pack; step < lanes[l].steps; ++step) add_lane(step, l, sums);
    }
    if constexpr (B > 1) skip_holes_if_needed(sums);
  }
};

template <int B, class Stored>
void multiply_slice(const SlicedView &matrix, Count s, const Product &product) {
  const Slice slice = matrix.slices[s];
  const SliceLane *const lanes = matrix.lanes + s * kSliceLanes;
  Scalar sums[B][kSliceLanes];
  const Stored *const values = matrix.values_of<Stored>(slice);
  if (slice.has_codes)
    LaneSums<B, Stored, ColumnCode>{lanes, values, matrix.codes_of(slice), matrix.pages_of(s), product.x}(slice.steps,
                                                                                                          sums);
  else LaneSums<B, Stored, Index>{lanes, values, matrix.indices_of(slice), nullptr, product.x}(slice.steps, sums);

  for (int half = 1 << slice.lane_bits >> 1; half > 0; half /= 2)
    for (int first = 0; first < slice.rows << slice.lane_bits; first += 1 << slice.lane_bits)
      for (int l = first; l < first + half; ++l)
        for (int r = 0; r < B; ++r) sums[r][l] += sums[r][l + half];

  const int lanes_of_row = 1 << slice.lane_bits, used_lanes = slice.rows << slice.lane_bits;
#pragma GCC unroll 4
  for (int l = 0; l < used_lanes; l += lanes_of_row)
    for (int r = 0; r < B; ++r) {
      const Count row = (Count(slice.first_row) + lanes[l].row) * B + r;
      Scalar sum = sums[r][l];
      if constexpr (!std::is_same_v<Stored, Scalar>)
        sum = (matrix.rounding ? sum + Scalar(matrix.rounding[row]) * product.x[row] : sum) * matrix.unit;
      store_row(product, row, sum);
    }
}

template <int B, class Stored>
void multiply_slices(const SlicedView matrix, const Product product, Ending &ending) {
  for (Count s = 0; s < matrix.count; ++s) {
    ending.reach(Count(matrix.slices[s].first_row) * B);
    for_each_vector(product, [&](const Product &one) { multiply_slice<B, Stored>(matrix, s, one); });
  }
}

} // namespace

void multiply(const SlicedView &matrix, const Product &product) {
  Ending ending(product);
  with_sliced_types(matrix, [&](auto b, auto stored) {
    run_vectorised([&] { multiply_slices<decltype(b)::value, decltype(stored)>(matrix, product, ending); });
  });
  ending.complete(matrix.rows);
}

} // namespace slant::host
