// Blocks of a distributed matrix that carry their addresses, and so can travel between ranks.
#pragma once

#include "distributed/numbering.hpp"
#include "sparse/block_csr.hpp"

namespace slant {

struct Entries {
  int height = 1, width = 1;
  Buffer<Address> row, column;
  Buffer<Scalar> value; // block after block, each by rows

  Count size() const { return row.size(); }
  int block_values() const { return height * width; }
  Count bytes() const { return row.bytes() + column.bytes() + value.bytes(); }
};

// From the host, or this executor.
Entries copied(const Executor &exec, const Entries &entries);
Entries concatenated(const Executor &exec, const Entries &first, const Entries &second);

// Collective. What arrives here, by ascending rank, when each rank sends its entries in these parcels.
Entries sent(const Executor &exec, Ranks &ranks, const Entries &entries, const std::vector<Parcel> &parcels);

enum class Owners { OfRows, OfColumns, OfBoth };
// Collective. The entries of all ranks that this one owns in that sense.
Entries delivered(const Executor &exec, Ranks &ranks, const Entries &entries, Owners owners);

// On the host, for blocks of one entry in this rank's rows: the sum of magnitudes in each.
std::vector<Real> magnitudes_by_row(const Entries &entries, Index rows);

// As a matrix in these numberings. Entries in the same place are added in their order.
OwnedBlockCsr summed(const Executor &exec, const Entries &entries, NumberingView rows, NumberingView cols);

} // namespace slant
