#include "pc/sweep/triangles.hpp"

#include "core/dispatch.hpp"
#include "core/reduce.hpp"
#include "core/team.hpp"
#include "core/vectors.hpp"

#include <limits>

namespace slant {
namespace {

struct Scaling {
  Csr matrix, graph;
  int block;
  const Index *place;
  const CsrIndex *destination;
  const Scalar *inverse_pivots;
  Scalar *values;
};

// Stores column c of the block of edge k, which leaves point i, times the inverse pivot.
template <int B>
SLANT_HD void scale_column(const Scaling &s, Count i, CsrIndex k, int c) {
  const int b = B == kAnyBlock ? s.block : B;
  const Scalar *const inverse = s.inverse_pivots + Count(s.place[i]) * b * b;
  Scalar *const stored = s.values + (Count(s.destination[k]) * b + c) * b;
  if constexpr (B == 1) {
    *stored = *inverse * s.matrix.value[k];
  } else {
    Scalar registers[std::max(B, 1)];
    Scalar *const sum = B == kAnyBlock ? stored : registers;
    const CsrIndex if_dense = (k - s.graph.row_start[i]) * b + c;
    for (int r = 0; r < b; ++r) sum[r] = 0;
    for (int m = 0; m < b; ++m) {
      const CsrIndex entry = find(s.matrix.column, s.matrix.row(i * b + m), Count(s.graph.column[k]) * b + c, if_dense);
      for (int r = 0; r < b && entry >= 0; ++r) sum[r] += inverse[m * b + r] * s.matrix.value[entry];
    }
    for (int r = 0; r < b; ++r) stored[r] = sum[r];
  }
}

template <int B>
void scale_rows(const Executor &exec, const Scaling &s) {
  for_each_team(
      exec, s.graph.rows, team_size_for(s.graph.entries * s.block, s.graph.rows), SLANT_LAMBDA(Count i, Team team) {
        const int b = B == kAnyBlock ? s.block : B;
        const Span row = s.graph.row(i);
        for (CsrIndex t = team.lane; t < row.size() * b; t += team.size)
          if (const CsrIndex k = row.begin + t / b; s.destination[k] >= 0) scale_column<B>(s, i, k, int(t % b));
      });
}

// Empty if a value would overflow or lose digits to underflow.
Buffer<SingleScalar> rounded_to_single(const Executor &exec, const Buffer<Scalar> &values) {
  constexpr Real kLeast = std::numeric_limits<float>::min(), kMost = std::numeric_limits<float>::max();
  Buffer<SingleScalar> rounded(exec, values.size());
  const Scalar *const from = values.data();
  SingleScalar *const to = rounded.data();
  const int misfits = largest_of(
      exec, values.size(), SLANT_LAMBDA(Count k) {
        const Real size = magnitude(from[k]);
        const bool fits = size == 0 || (size >= kLeast && size <= kMost);
        to[k] = fits ? SingleScalar(from[k]) : SingleScalar(0);
        return int(!fits);
      });
  return misfits ? Buffer<SingleScalar>() : std::move(rounded);
}

} // namespace

Triangles::Triangles(const Executor &exec, Schedule schedule, int block, Precision precision, int steps)
    : exec_(exec), schedule_(std::move(schedule)), block_(block), steps_(steps), wanted_(precision),
      inverse_pivots_(exec, Count(schedule_.points) * block * block), halfway_(exec, Count(schedule_.points) * block),
      spare_(exec, steps > 1 ? halfway_.size() : 0), counter_(Buffer<unsigned long long>::zeros(exec, 1)),
      written_(Buffer<unsigned>::zeros(exec, schedule_.tiles.size())) {}

std::optional<Index> Triangles::fill(const Csr &matrix, const Csr &graph, PivotRule rule) {
  const Index *const place = schedule_.place.data();
  omega_ = rule.omega;
  if (const auto failed = invert_pivots(exec_, matrix, block_, rule, place, inverse_pivots_.data())) return failed;
  rounded_ = {};
  if (values_.size() != value_count()) values_ = {exec_, value_count()};
  const Scaling scaling{matrix,        graph, block_, place, schedule_.destination.data(), inverse_pivots_.data(),
                        values_.data()};
  with_block_size(block_, [&](auto size) { scale_rows<decltype(size)::value>(exec_, scaling); });
  if (wanted_ == Precision::Single) rounded_ = rounded_to_single(exec_, values_);
  if (precision() == Precision::Single) values_ = {};
  return std::nullopt;
}

void Triangles::apply(const Scalar *r, Scalar *z) {
  for (const bool backward : {false, true}) {
    const Scalar *lagged = backward && schedule_.coupling == Coupling::LagInBackward ? halfway_.data() : nullptr;
    for (int left = steps_; left > 0; --left) {
      Scalar *const out = left % 2 == 0 ? spare_.data() : backward ? z : halfway_.data();
      sweep(backward, {backward ? halfway_.data() : r, lagged, out});
      lagged = out;
    }
  }
}

void Triangles::smooth(const Scalar *b, Scalar *x, Scalar *scratch) {
  Scalar *const halfway = halfway_.data();
  start_smoothing(b, x, scratch);
  sweep(false, {halfway, nullptr, halfway}, true);
  multiply_by_identity(exec_, rows(), {halfway, scratch, halfway, 2 - omega_});
  sweep(true, {halfway, nullptr, x}, true);
}

void Triangles::sweep(bool backward, const SweepVectors &vectors, bool starts_as_given) {
  const Schedule &s = schedule_;
  const CsrIndex *const outer_start = s.start.data() + (backward ? s.points : 0);
  const SweepOrder order{Index(s.tiles.size()),      s.tiles_at_once, s.largest_tile,  s.longest, s.tiles.data(),
                         s.neighbours.column.data(), s.level.data(),  s.unknown.data()};
  const SweepEntries entries{outer_start, outer_start + 2 * Count(s.points), s.outer_column.data(), s.inner_slot.data(),
                             CsrIndex(s.outer_column.size())};
  const void *const stored = precision() == Precision::Single ? static_cast<void *>(rounded_.data()) : values_.data();
  const SweepValues values{block_, precision(), stored, starts_as_given ? nullptr : inverse_pivots_.data(),
                           starts_as_given ? 1 : 2 - omega_};
  const Sweep pass{order, entries, values, vectors, {counter_.data(), written_.data()}, backward};
  SLANT_RUN(exec_, sweep, pass);
}

} // namespace slant
