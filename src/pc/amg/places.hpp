// Where a rank's points and ghosts lie on a grid.
#pragma once

#include "distributed/halo.hpp"
#include "distributed/shared_grid.hpp"

namespace slant::amg {

struct Places {
  GridShare share;
  const Grid::Place *listed; // null if they are to be computed

  SLANT_HD Grid::Place of(Count point) const { return listed ? listed[point] : share.place_of(point); }
};

class OwnedPlaces {
public:
  // Collective.
  OwnedPlaces(const Executor &exec, const Halo &halo, GridShare share);

  Places view() const { return {share_, listed_.data()}; }

private:
  GridShare share_;
  Buffer<Grid::Place> listed_;
};

} // namespace slant::amg
