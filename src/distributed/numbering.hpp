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

// It numbers rows, of which each point has `block`.
struct NumberingView {
  int rank, block;
  Index own_points, ghost_points;
  const Address *ghost; // ascending

  SLANT_HD Index owned() const { return own_points * block; }
  SLANT_HD Index size() const { return (own_points + ghost_points) * block; }

  SLANT_HD Address address(Count i) const {
    if (i < owned()) return address_of(rank, i);
    const Address point = ghost[Index(i) / block - own_points];
    return address_of(rank_of(point), index_of(point) * block + Index(i) % block);
  }
  // The row must be known here.
  SLANT_HD Index number(Address row) const {
    if (rank_of(row) == rank) return index_of(row);
    const auto point = own_points + Index(lower_bound(ghost, {0, ghost_points}, point_of(row, block)));
    return point * block + index_of(row) % block;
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
    return {rank_, block, owned_, ghosts(), ghosts_ ? ghosts_->data() : nullptr};
  }
  Index owned() const { return owned_; }
  Index ghosts() const { return ghosts_ ? Index(ghosts_->size()) : 0; }
  Index size() const { return owned_ + ghosts(); }
  Numbering without_ghosts() const { return {rank_, owned_}; }

private:
  int rank_ = 0;
  Index owned_ = 0;
  std::shared_ptr<const Buffer<Address>> ghosts_;
};

// One parcel for each rank that these ascending addresses name.
std::vector<Parcel> parcels_for(const Executor &exec, const Ranks &ranks, const Address *sorted, Count count);

} // namespace slant
