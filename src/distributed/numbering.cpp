#include "distributed/numbering.hpp"

#include "core/parallel.hpp"

namespace slant {
namespace {

Buffer<Address> foreign_points(const Executor &exec, const Ranks &ranks, const Buffer<Address> &rows, int block) {
  const Address *const row = rows.data();
  const int own = ranks.own();
  const Buffer<Index> chosen = select(
      exec, rows.size(), SLANT_LAMBDA(Count k) { return rank_of(row[k]) != own; });
  const Index *const position = chosen.data();
  Buffer<Address> points = tabulate<Address>(
      exec, chosen.size(), SLANT_LAMBDA(Count k) { return point_of(row[position[k]], block); });
  sort_keys(exec, points, kIndexBits + bits_below(ranks.count()));
  return gathered(exec, points.data(), run_starts(exec, points));
}

} // namespace

Numbering::Numbering(const Executor &exec, const Ranks &ranks, Index owned, const Buffer<Address> &known, int block)
    : Numbering(ranks.own(), owned) {
  if (ranks.are_several()) ghosts_ = std::make_shared<const Buffer<Address>>(foreign_points(exec, ranks, known, block));
}

std::vector<Parcel> parcels_for(const Executor &exec, const Ranks &ranks, const Address *sorted, Count count) {
  const auto first_of_rank = SLANT_LAMBDA(Count rank) {
    return lower_bound(sorted, {0, CsrIndex(count)}, address_of(int(rank), 0));
  };
  const std::vector<CsrIndex> start = tabulate<CsrIndex>(exec, ranks.count() + 1, first_of_rank).to_host();
  std::vector<Parcel> parcels;
  for (int rank = 0; rank < ranks.count(); ++rank)
    if (start[rank + 1] > start[rank]) parcels.push_back({rank, start[rank + 1] - start[rank]});
  return parcels;
}

} // namespace slant
