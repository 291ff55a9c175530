// How a rank numbers the points that it knows: its own first, and then its ghosts, which other ranks own. Across ranks
// a point has an address, and no global index is needed.
#pragma once

#include "core/sort.hpp"
#include "distributed/ranks.hpp"
#include "sparse/csr.hpp"

namespace slant {

// A rank, and an index among what that rank owns. Addresses sort by rank.
using Address = Key;
inline constexpr int kIndexBits = 32;
inline constexpr Address kNoAddress = ~Address(0);

SLANT_HD inline Address address_of(int rank, Count index) { return Address(rank) << kIndexBits | Address(index); }
SLANT_HD inline int rank_of(Address address) { return int(address >> kIndexBits); }
SLANT_HD inline Index index_of(Address address) { return Index(address); }
// From the address of a row.
SLANT_HD inline Address point_of(Address row, int block) { return address_of(rank_of(row), index_of(row) / block); }

// In a table of a power of two slots. Neighbours mostly stay neighbours, so that they share a line of the cache.
inline constexpr std::uint32_t kSlotsTogether = 8;
SLANT_HD inline std::uint32_t slot_of(Address address, std::uint32_t slots) {
  const auto index = std::uint32_t(index_of(address));
  const std::uint32_t hash = (index / kSlotsTogether + (std::uint32_t(rank_of(address)) << 20)) * 0x9E3779B1U;
  return (std::uint32_t(std::uint64_t(hash) * slots >> 32) ^ index % kSlotsTogether) & (slots - 1);
}
// The step is odd, so it reaches every slot.
SLANT_HD inline std::uint32_t next_slot(std::uint32_t slot, std::uint32_t slots) {
  return (slot + kSlotsTogether + 1) & (slots - 1);
}

// It numbers rows, of which each point has `block`.
struct NumberingView {
  int rank, block;
  Index own_points, ghost_points;
  const Address *ghost; // ascending
  // Their positions, by slot_of() or in the slots that follow. A GPU has no such table, and searches.
  const Index *table = nullptr;
  std::uint32_t slots = 0;

  SLANT_HD Index owned() const { return own_points * block; }
  SLANT_HD Index size() const { return (own_points + ghost_points) * block; }

  SLANT_HD Address address(Count i) const {
    if (i < owned()) return address_of(rank, i);
    if (block == 1) return ghost[i - own_points];
    const Address point = ghost[Index(i) / block - own_points];
    return address_of(rank_of(point), index_of(point) * block + Index(i) % block);
  }
  // The row must be known here.
  SLANT_HD Index number(Address row) const {
    if (rank_of(row) == rank) return index_of(row);
    if (block == 1) return own_points + position_of(row);
    return (own_points + position_of(point_of(row, block))) * block + index_of(row) % block;
  }
  // Among the ghosts.
  SLANT_HD Index position_of(Address point) const {
    if (!table) return Index(lower_bound(ghost, {0, ghost_points}, point));
    std::uint32_t slot = slot_of(point, slots);
    while (ghost[table[slot]] != point) slot = next_slot(slot, slots);
    return table[slot];
  }
};

// Copies share their ghosts.
class Numbering {
public:
  Numbering() = default;
  Numbering(int rank, Index owned) : rank_(rank), owned_(owned) {}
  // The ghosts are the points of those rows in `known` that other ranks own.
  Numbering(const Executor &exec, const Ranks &ranks, Index owned, const Buffer<Address> &known, int block = 1);

  NumberingView view(int block = 1) const {
    if (!ghosts_) return {rank_, block, owned_, 0, nullptr};
    return {rank_,
            block,
            owned_,
            ghosts(),
            ghosts_->addresses.data(),
            ghosts_->table.data(),
            std::uint32_t(ghosts_->table.size())};
  }
  Index owned() const { return owned_; }
  Index ghosts() const { return ghosts_ ? Index(ghosts_->addresses.size()) : 0; }
  Index size() const { return owned_ + ghosts(); }
  Numbering without_ghosts() const { return {rank_, owned_}; }

private:
  struct Ghosts {
    Buffer<Address> addresses;
    Buffer<Index> table;
  };

  int rank_ = 0;
  Index owned_ = 0;
  std::shared_ptr<const Ghosts> ghosts_;
};

// One parcel for each rank that these ascending addresses name.
std::vector<Parcel> parcels_for(const Executor &exec, const Ranks &ranks, const Address *sorted, Count count);

} // namespace slant
