// Walks the rows that a Triangles has stored, for the passes that are not sweeps.
#pragma once

#include "core/team.hpp"
#include "pc/sweep/schedule.hpp"

namespace slant {

struct StoredRows {
  int block;
  Index points;
  bool backward_lags_by_place;
  const Tile *tile;
  const Index *unknown, *outer_column;
  const Slot *inner_slot;
  const CsrIndex *start;
  CsrIndex first_inner;
  Scalar *values; // or else
  SingleScalar *rounded;
  Scalar *inverse_pivots;

  SLANT_HD Count index_of(Count entry, int r, int c) const { return (entry * block + c) * block + r; }
  SLANT_HD Scalar value(Count entry, int r, int c) const {
    return rounded ? Scalar(rounded[index_of(entry, r, c)]) : values[index_of(entry, r, c)];
  }

  // Calls visit(entry, point in the user's vectors) for what one direction subtracts from a point of that tile.
  template <class Visit>
  SLANT_HD void visit(const Tile &own, Count place, bool backward, const Visit &visit) const {
    const CsrIndex *const outer = start + (backward ? points : 0) + place, *const inner = outer + 2 * Count(points);
    for (CsrIndex k = outer[0]; k < outer[1]; ++k) {
      const Index column = outer_column[k], other = column < 0 ? ~column : column;
      visit(k, !backward || (column < 0 && backward_lags_by_place) ? unknown[other] : other);
    }
    for (CsrIndex k = inner[0]; k < inner[1]; ++k) visit(k, unknown[own.begin + inner_slot[k - first_inner]]);
  }

  template <class Visit>
  SLANT_HD void visit_both(const Tile &own, Count place, const Visit &each) const {
    visit(own, place, false, each);
    visit(own, place, true, each);
  }
};

// Calls body(tile, place) for every point.
template <class Body>
void for_each_place(const Executor &exec, const Schedule &schedule, const Body &body) {
  const Tile *const tiles = schedule.tiles.data();
  const Count pieces = exec.on_device() ? ceil_div(schedule.largest_tile, kLargestTeam) : 1;
  for_each_team(
      exec, schedule.tiles.size() * pieces, kLargestTeam, SLANT_LAMBDA(Count t, Team team) {
        const Tile tile = tiles[t / pieces];
        for (Count slot = t % pieces * team.size + team.lane; slot < tile.size; slot += pieces * team.size)
          body(tile, tile.begin + slot);
      });
}

} // namespace slant
