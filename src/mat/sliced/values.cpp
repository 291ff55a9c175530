#include "mat/sliced/values.hpp"

#include "core/dispatch.hpp"
#include "core/reduce.hpp"
#include "sparse/rows.hpp"

#include <optional>

namespace slant {
namespace {

// Magnitudes within 2 to plus or minus this power fit single precision, and so do their rounding errors.
constexpr int kSingleExponent = 100;

struct Extremes {
  Real largest, reciprocal_of_least; // of the magnitudes that are not zero

  SLANT_HD Extremes operator()(Extremes a, Extremes b) const {
    return {Larger{}(a.largest, b.largest), Larger{}(a.reciprocal_of_least, b.reciprocal_of_least)};
  }
};

// A power of two in whose terms all values fit single precision, if there is one.
std::optional<Real> unit_for_single(const Executor &exec, const Csr &matrix) {
  const auto of_entry = SLANT_LAMBDA(Count k) {
    const Real size = magnitude(matrix.value[k]);
    return Extremes{size, size > 0 ? 1 / size : 0};
  };
  const auto found = reduce<Extremes>(exec, matrix.entries, of_entry, Extremes{});
  if (!(found.largest * found.reciprocal_of_least < std::ldexp(1.0, 2 * kSingleExponent))) return std::nullopt;
  const Real unit = found.largest > 0 ? std::ldexp(Real(1), std::ilogb(found.largest) - kSingleExponent) : 1;
  return std::isnormal(unit) ? std::optional(unit) : std::nullopt;
}

// Rounding would move a nearly singular matrix's smallest eigenvalue, perhaps past zero, unless row sums are kept.
Buffer<SingleScalar> rounding_of_rows(const Executor &exec, const ShortRows &matrix, Real per_unit) {
  Buffer<SingleScalar> all(exec, matrix.rows);
  SingleScalar *const rounding = all.data();
  for_each_row(
      exec, matrix, SLANT_LAMBDA(Count i, Team team) {
        Scalar lost = 0;
        team.share(matrix.short_row(i), [&](CsrIndex k) {
          const Scalar value = matrix.value[k] * per_unit;
          lost += value - Scalar(SingleScalar(value));
        });
        lost = team.sum(lost);
        if (team.lane == 0) rounding[i] = SingleScalar(lost);
      });
  return all;
}

template <class Stored>
void store_values(const Executor &exec, const Csr &matrix, const SlicedView &view, bool has_holes, Stored *all) {
  const Real per_unit = 1 / view.unit;
  for_each(
      exec, view.count * kSliceLanes, SLANT_LAMBDA(Count t) {
        const Slice slice = view.slices[t / kSliceLanes];
        const SliceLane own = view.lanes[t];
        const int block = view.block, lane = int(t % kSliceLanes), lanes = 1 << slice.lane_bits;
        Stored *const values = all + Count(slice.first_step) * (block * block * kSliceLanes) + lane;
        for (int r = 0; r < block; ++r) {
          const Span row = matrix.row(Count(slice.first_row + own.row) * block + r);
          for (int step = 0; step < own.steps; ++step)
            for (int c = 0; c < block; ++c) {
              const int offset = (step * lanes + (lane & (lanes - 1))) * block + c; // in a row without holes
              CsrIndex k = row.begin + offset;
              if (has_holes)
                k = find(matrix.column, row, Count(view.column(t / kSliceLanes, step * kSliceLanes + lane)) * block + c,
                         offset);
              values[((step * block + c) * block + r) * kSliceLanes] =
                  Stored(k < 0 ? Scalar(0) : load_early(matrix.value + k) * per_unit);
            }
        }
      });
}

} // namespace

void SlicedValues::fill(const ShortRows &matrix, const Slices &slices, Precision wanted) {
  const bool wants_less = wanted == Precision::Single && sizeof(SingleScalar) < sizeof(Scalar);
  const std::optional<Real> unit = wants_less ? unit_for_single(exec_, matrix) : std::nullopt;
  rows_ = matrix.rows;
  precision_ = unit ? Precision::Single : Precision::Full;
  unit_ = unit.value_or(1);
  rounding_ = unit && matrix.rows == matrix.cols ? rounding_of_rows(exec_, matrix, 1 / unit_) : Buffer<SingleScalar>();
  with_precision(precision_, [&](auto stored) {
    using Stored = decltype(stored);
    const Count bytes = slices.slots() * block_ * block_ * Count(sizeof(Stored));
    if (values_.size() != bytes) values_ = {exec_, bytes};
    store_values(exec_, matrix, view(slices), has_holes_, reinterpret_cast<Stored *>(values_.data()));
  });
}

SlicedView SlicedValues::view(const Slices &slices) const {
  return {slices.view(), rows_, block_, precision_, values_.data(), unit_, rounding_.data()};
}

} // namespace slant
