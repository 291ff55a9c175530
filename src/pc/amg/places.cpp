#include "pc/amg/places.hpp"

#include "core/parallel.hpp"

namespace slant::amg {
namespace {

Buffer<Grid::Place> list_places(const Executor &exec, const Halo &halo, GridShare share) {
  Buffer<Grid::Place> places = tabulate<Grid::Place>(
      exec, halo.points().size(),
      SLANT_LAMBDA(Count i) { return i < share.points ? share.place_of(i) : Grid::Place{}; });
  halo.fill(places.data());
  return places;
}

} // namespace

// The host looks places up sooner than it divides, and those of ghosts can only be looked up.
OwnedPlaces::OwnedPlaces(const Executor &exec, const Halo &halo, GridShare share) : share_(share) {
  if (!exec.on_device() || !halo.is_idle()) listed_ = list_places(exec, halo, share);
}

} // namespace slant::amg
