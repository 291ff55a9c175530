#include "distributed/numbering.hpp"

#include "core/parallel.hpp"

namespace slant {
namespace {

Buffer<Address> foreign_points(const Executor &exec, int own, const Buffer<Address> &rows, int block) {
  const Address *const row = rows.data();
  const Buffer<Index> chosen = select(
      exec, rows.size(), SLANT_LAMBDA(Count k) { return rank_of(row[k]) != own; });
  const Index *const position = chosen.data();
  return tabulate<Address>(
      exec, chosen.size(), SLANT_LAMBDA(Count k) { return point_of(row[position[k]], block); });
}

// The same without most repeats, which the host would take long to sort.
Buffer<Address> foreign_points_on_host(int own, const Buffer<Address> &rows, int block) {
  constexpr Count kMostSlots = 1 << 18;
  const std::uint32_t slots = 1U << bits_below(std::min(rows.size() / 2 + 1, kMostSlots));
  std::vector<Address> latest(slots, kNoAddress), points;
  for (Count k = 0; k < rows.size(); ++k) {
    if (rank_of(rows.data()[k]) == own) continue;
    const Address point = block == 1 ? rows.data()[k] : point_of(rows.data()[k], block);
    if (std::exchange(latest[slot_of(point, slots)], point) != point) points.push_back(point);
  }
  return {Executor::host(), points};
}

// On the host. At least half of the slots stay empty.
Buffer<Index> table_of(const Buffer<Address> &ghosts) {
  constexpr Index kEmpty = -1;
  if (ghosts.size() == 0 || ghosts.size() > 1 << 30) return {};
  const std::uint32_t slots = 2U << bits_below(ghosts.size());
  Buffer<Index> table = repeated(Executor::host(), slots, kEmpty);
  for (Index k = 0; k < ghosts.size(); ++k) {
    std::uint32_t slot = slot_of(ghosts.data()[k], slots);
    while (table.data()[slot] != kEmpty) slot = next_slot(slot, slots);
    table.data()[slot] = k;
  }
  return table;
}

} // namespace

Numbering::Numbering(const Executor &exec, const Ranks &ranks, Index owned, const Buffer<Address> &known, int block)
    : Numbering(ranks.own(), owned) {
  if (!ranks.are_several()) return;
  Buffer<Address> points =
      exec.on_device() ? foreign_points(exec, rank_, known, block) : foreign_points_on_host(rank_, known, block);
  sort_keys(exec, points, kIndexBits + bits_below(ranks.count()));
  points = gathered(exec, points.data(), run_starts(exec, points));
  Buffer<Index> table = exec.on_device() ? Buffer<Index>() : table_of(points);
  ghosts_ = std::make_shared<const Ghosts>(Ghosts{std::move(points), std::move(table)});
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
