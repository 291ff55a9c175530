// A rank's share of a sparse matrix: a local one whose rows and columns are numberings. Its *corner* has the own rows
// and own columns, and the other entries are *outside*. Functions that take the ranks or a halo are collective.
#pragma once

#include "distributed/entries.hpp"
#include "distributed/halo.hpp"

namespace slant {

// The matrix may lack the ghost rows.
struct DistributedView {
  BlockCsr local;
  NumberingView rows, cols;
};

struct Distributed {
  OwnedBlockCsr local;
  Numbering rows, cols;

  DistributedView view() const { return {local.view(), rows.view(), cols.view()}; }
};

// Of a matrix with blocks of one entry. It is a copy only if the matrix has more.
class Corner {
public:
  Corner(const Executor &exec, const DistributedView &matrix);

  const Csr &view() const { return view_; }
  bool is_copy() const { return copy_.pattern != nullptr; }
  Count bytes() const { return copy_.bytes(); }

private:
  Csr view_;
  OwnedBlockCsr copy_;
};

Entries outside_entries(const Executor &exec, const DistributedView &matrix);
Entries entries_of(const Executor &exec, const Ranks &ranks, const Csr &corner);

// These entries alone. Their columns are so many own ones, and the ghosts that they need.
Distributed summed(const Executor &exec, const Ranks &ranks, const Entries &entries, const Numbering &rows,
                   Index own_cols);
// A matrix's corner plus other entries.
OwnedBlockCsr assembled(const Executor &exec, const DistributedView &matrix, const Entries &others, NumberingView rows,
                        NumberingView cols);

// A square matrix is *bordered* if its rows and columns share one numbering, and its ghost rows hold their entries in
// the own columns. A rank then knows the mirror image of each of its entries, and a local transposition is bordered
// too.
struct Bordered {
  OwnedBlockCsr local;
  Numbering points;

  DistributedView view() const { return {local.view(), points.view(), points.view()}; }
};

// A corner, with the outside entries of all ranks in its rows or columns. A point has `block` of the matrix's rows.
Bordered bordered(const Executor &exec, const Ranks &ranks, const DistributedView &corner, const Entries &border,
                  int block = 1);
// The sum of all ranks' shares.
Bordered bordered(const Executor &exec, Ranks &ranks, Distributed share);
// The same, with each entry only at the owner of its row, or its column.
Distributed redistributed(const Executor &exec, Ranks &ranks, Distributed share, Owners owners);

// The whole rows of the ghosts of a halo that is not idle, from a matrix of own rows.
Entries ghost_rows_of(const Executor &exec, Ranks &ranks, const Halo &halo, const DistributedView &matrix);
// Adds those to the matrix, as the right factor of a product needs them.
Distributed with_ghost_rows(const Executor &exec, Ranks &ranks, const Halo &halo, Distributed matrix);

} // namespace slant
