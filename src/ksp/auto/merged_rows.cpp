#include "ksp/auto/merged_rows.hpp"

#include <algorithm>

namespace slant::automatic {

MergedRows::MergedRows(const Share &matrix, int rank, const std::vector<Address> &new_addresses)
    : corner_(matrix.corner), first_row_(index_of(new_addresses[rank])) {
  const Executor host = Executor::host();
  const auto moved = [&](Address old) { return new_addresses[rank_of(old)] + Address(index_of(old)); };
  std::vector<Address> rows, columns;
  std::vector<Scalar> values;
  for (Count k = 0; k < matrix.outside->size(); ++k) {
    const Address row = matrix.outside->row.data()[k], column = matrix.outside->column.data()[k];
    const Scalar value = matrix.outside->value.data()[k];
    if (rank_of(moved(column)) != rank_of(moved(row))) {
      rows.push_back(moved(row)), columns.push_back(moved(column)), values.push_back(value);
      continue;
    }
    const Span span = corner_.row(index_of(row));
    positions_.push_back((rank_of(column) < rank ? span.begin : span.end) + Count(positions_.size()));
    rows_.push_back(index_of(row)), columns_.push_back(index_of(moved(column))), values_.push_back(value);
  }
  outside_ = {1, 1, {host, rows}, {host, columns}, {host, values}};
}

void MergedRows::write_ends(Count first, Count count, CsrIndex base, CsrIndex *ends) const {
  auto later = std::lower_bound(rows_.begin(), rows_.end(), first);
  for (Count i = first; i < first + count; ++i) {
    while (later != rows_.end() && *later == i) ++later;
    *ends++ = base + corner_.row(i).end + CsrIndex(later - rows_.begin());
  }
}

// Calls copy_run(from, length, to) for the runs of the corner's entries between those that join.
template <class T, class CopyRun>
void MergedRows::splice(Count first, Count count, const std::vector<T> &joining, T *out,
                        const CopyRun &copy_run) const {
  const Count end = first + count;
  Count joined = std::lower_bound(positions_.begin(), positions_.end(), first) - positions_.begin();
  for (Count at = first; at < end;) {
    const Count stop = joined < Count(positions_.size()) ? std::min(positions_[joined], end) : end;
    copy_run(at - joined, stop - at, out + (at - first));
    if (stop < end) out[stop - first] = joining[joined++];
    at = stop + 1;
  }
}

void MergedRows::write_columns(Count first, Count count, Index *columns) const {
  splice(first, count, columns_, columns, [&, shift = first_row_](Count from, Count length, Index *to) {
    std::transform(corner_.column + from, corner_.column + from + length, to, [=](Index j) { return shift + j; });
  });
}

void MergedRows::write_values(Count first, Count count, Scalar *values) const {
  splice(first, count, values_, values,
         [&](Count from, Count length, Scalar *to) { std::copy_n(corner_.value + from, length, to); });
}

} // namespace slant::automatic
