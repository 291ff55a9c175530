// The passes of Triangles that are not sweeps.
#include "pc/sweep/stored_rows.hpp"

#include "core/reduce.hpp"
#include "core/sort.hpp"
#include "pc/sweep/triangles.hpp"

namespace slant {
namespace {

// Over the rows of a point, the largest sum of magnitudes.
SLANT_HD Real largest_row_sum(const StoredRows &rows, const Tile &tile, Count place) {
  Real largest = 0;
  for (int r = 0; r < rows.block; ++r) {
    Real sum = 0;
    rows.visit_both(tile, place, [&](CsrIndex k, Index) {
      for (int c = 0; c < rows.block; ++c) sum += magnitude(rows.value(k, r, c));
    });
    largest = std::max(largest, sum);
  }
  return largest;
}

} // namespace

StoredRows Triangles::stored_rows() {
  const Schedule &s = schedule_;
  return {block_,
          s.points,
          s.coupling == Coupling::LagInBackward,
          s.tiles.data(),
          s.unknown.data(),
          s.outer_column.data(),
          s.inner_slot.data(),
          s.start.data(),
          CsrIndex(s.outer_column.size()),
          values_.data(),
          rounded_.data(),
          inverse_pivots_.data()};
}

void Triangles::make_dominant() {
  const StoredRows rows = stored_rows();
  for_each_place(
      exec_, schedule_, SLANT_LAMBDA(const Tile &tile, Count place) {
        const Real sum = largest_row_sum(rows, tile, place);
        if (!(sum > 1)) return;
        const Count size = Count(rows.block) * rows.block;
        for (Count e = place * size; e < (place + 1) * size; ++e)
          rows.inverse_pivots[e] = rows.inverse_pivots[e] * (1 / sum);
        rows.visit_both(tile, place, [&](CsrIndex k, Index) {
          for (Count e = k * size; e < (k + 1) * size; ++e)
            if (rows.rounded) rows.rounded[e] = SingleScalar(Scalar(rows.rounded[e]) * (1 / sum));
            else rows.values[e] = rows.values[e] * (1 / sum);
        });
      });
}

void Triangles::divide_by_pivots(Operation operation, Scalar *v) {
  const StoredRows rows = stored_rows();
  const Scalar *const copy = halfway_.data();
  exec_.copy(halfway_.data(), v, halfway_.bytes());
  for_each(
      exec_, halfway_.size(), SLANT_LAMBDA(Count t) {
        const Count place = t / rows.block, first = Count(rows.unknown[place]) * rows.block;
        const int r = int(t % rows.block);
        Scalar sum = 0;
        for (int c = 0; c < rows.block; ++c)
          sum += rows.inverse_pivots[operation == Operation::Plain ? rows.index_of(place, r, c)
                                                                   : rows.index_of(place, c, r)] *
                 copy[first + c];
        v[first + r] = sum;
      });
}

OwnedCsr Triangles::divided_matrix(Operation operation) {
  const StoredRows rows = stored_rows();
  const Count n = halfway_.size(), off_diagonal = value_count();
  const int bits = bits_below(n);
  Buffer<Key> keys(exec_, off_diagonal + n);
  Key *const key = keys.data();
  for_each_place(
      exec_, schedule_, SLANT_LAMBDA(const Tile &tile, Count place) {
        for (int r = 0; r < rows.block; ++r) {
          const auto i = Key(rows.unknown[place]) * rows.block + r;
          key[off_diagonal + i] = i << bits | i;
          rows.visit_both(tile, place, [&](CsrIndex k, Index point) {
            for (int c = 0; c < rows.block; ++c) {
              const auto j = Key(point) * rows.block + c;
              key[rows.index_of(k, r, c)] = operation == Operation::Plain ? i << bits | j : j << bits | i;
            }
          });
        }
      });
  Rearranged sorted = sorted_by_coordinates(exec_, std::move(keys), Index(n));
  const CsrIndex *const origin = sorted.origin.data();
  sorted.pattern.value = tabulate<Scalar>(
      exec_, off_diagonal + n, SLANT_LAMBDA(Count k) {
        const Count e = origin[k];
        return e >= off_diagonal ? Scalar(1) : rows.rounded ? Scalar(rows.rounded[e]) : rows.values[e];
      });
  return std::move(sorted.pattern);
}

// With u = U x - (1 - omega) x, the forward sweep starts from D^-1 b - u, and the backward one from (2 - omega) h + u,
// where h is the forward one's result. U is divided by the pivots here, and D includes omega.
void Triangles::start_smoothing(const Scalar *b, const Scalar *x, Scalar *u) {
  const StoredRows rows = stored_rows();
  const Real omega = omega_;
  Scalar *const start = halfway_.data();
  for_each_place(
      exec_, schedule_, SLANT_LAMBDA(const Tile &tile, Count place) {
        const Count first = Count(rows.unknown[place]) * rows.block;
        for (int r = 0; r < rows.block; ++r) {
          Scalar upper = x[first + r] * (omega - 1), divided = 0;
          rows.visit(tile, place, true, [&](CsrIndex k, Index point) {
            for (int c = 0; c < rows.block; ++c) upper += rows.value(k, r, c) * x[Count(point) * rows.block + c];
          });
          for (int c = 0; c < rows.block; ++c)
            divided += rows.inverse_pivots[rows.index_of(place, r, c)] * b[first + c];
          u[place * rows.block + r] = upper;
          start[place * rows.block + r] = divided - upper;
        }
      });
}

} // namespace slant
