// A rank's rows as its leader will have them: the outside entries that stay within the group join the corner. They are
// never held whole, but written piece by piece. All of it is on the host.
#pragma once

#include "distributed/share.hpp"

namespace slant::automatic {

class MergedRows {
public:
  // It borrows the corner. The outside entries must be sorted by row and column. Each rank's first row gets the given
  // address.
  MergedRows(const Share &matrix, int rank, const std::vector<Address> &new_addresses);

  Count entries() const { return corner_.entries + Count(positions_.size()); }
  // Where each row ends, counted from `base`.
  void write_ends(Count first, Count count, CsrIndex base, CsrIndex *ends) const;
  void write_columns(Count first, Count count, Index *columns) const;
  void write_values(Count first, Count count, Scalar *values) const;
  // Of the group.
  const Entries &outside() const { return outside_; }

private:
  template <class T, class CopyRun>
  void splice(Count first, Count count, const std::vector<T> &joining, T *out, const CopyRun &copy_run) const;

  Csr corner_;
  Index first_row_; // in the group
  // Of the entries that join.
  std::vector<Count> positions_; // among all
  std::vector<Index> rows_, columns_;
  std::vector<Scalar> values_;
  Entries outside_;
};

} // namespace slant::automatic
