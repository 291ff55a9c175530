// Host products with the sliced format. A few lanes at a time fill the vector registers.
#include "core/simd.hpp"
#include "mat/host_ending.hpp"
#include "mat/sliced/kernels.hpp"

#include <algorithm>

namespace slant::host {
namespace {

// Sums the lanes from `first` on that fill `Packs` packs: together while all have steps, and then one by one.
template <int B, int Packs, class Stored, class Column>
void sum_lanes(const SliceLane *lanes, int first, const Stored *values, const Column &column, const Scalar *x,
               Scalar (&sums)[B][kSliceLanes]) {
  constexpr int kLanes = Packs * kPackSize;
  const auto value_at = [=](int step, int c, int r) { return values + ((Count(step) * B + c) * B + r) * kSliceLanes; };
  int common = kMostSteps, most = 0;
  for (int l = first; l < first + kLanes; ++l) {
    common = std::min<int>(common, lanes[l].steps);
    most = std::max<int>(most, lanes[l].steps);
  }

  Pack packs[B][Packs] = {};
  for (int step = 0; step < common; ++step)
    for (int p = 0, l = first; p < Packs; ++p, l += kPackSize)
      for (int c = 0; c < B; ++c) {
        const Pack operand = make_pack([&](int k) { return x[column(step * kSliceLanes + l + k) * B + c]; });
        for (int r = 0; r < B; ++r) {
          const Pack value = load_pack(value_at(step, c, r) + l);
          packs[r][p] += value * (B == 1 ? operand : keep_where_nonzero(value, operand));
        }
      }
  for (int r = 0; r < B; ++r)
    for (int p = 0; p < Packs; ++p) store_pack(&sums[r][first + p * kPackSize], packs[r][p]);

  for (int l = first; most > common && l < first + kLanes; ++l)
    for (int step = common; step < lanes[l].steps; ++step)
      for (int c = 0; c < B; ++c) {
        const Scalar operand = x[column(step * kSliceLanes + l) * B + c];
        for (int r = 0; r < B; ++r) {
          const auto value = Scalar(value_at(step, c, r)[l]);
          sums[r][l] += B == 1 ? value * operand : times(value, operand);
        }
      }
}

template <int B, class Stored>
void multiply_slice(const SlicedView &matrix, Count s, const Product &product) {
  constexpr int kPacks = B == 1 ? 2 : 1;
  const Slice slice = matrix.slices[s];
  const SliceLane *const lanes = matrix.lanes + s * kSliceLanes;
  Scalar sums[B][kSliceLanes];
  const auto sum_all = [&](const auto &column) {
    for (int first = 0; first < slice.rows << slice.lane_bits; first += kPacks * kPackSize)
      sum_lanes<B, kPacks>(lanes, first, matrix.values_of<Stored>(slice), column, product.x, sums);
  };
  if (slice.has_codes)
    sum_all([&, codes = matrix.codes_of(slice)](int slot) { return Count(matrix.decode(s, codes[slot])); });
  else sum_all([indices = matrix.indices_of(slice)](int slot) { return Count(indices[slot]); });

  for (int half = 1 << slice.lane_bits >> 1; half > 0; half /= 2)
    for (int first = 0; first < slice.rows << slice.lane_bits; first += 1 << slice.lane_bits)
      for (int l = first; l < first + half; ++l)
        for (int r = 0; r < B; ++r) sums[r][l] += sums[r][l + half];

  for (int l = 0; l < slice.rows << slice.lane_bits; l += 1 << slice.lane_bits)
    for (int r = 0; r < B; ++r) {
      const Count row = Count(slice.first_row + lanes[l].row) * B + r;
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
