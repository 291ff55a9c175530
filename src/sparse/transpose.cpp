#include "sparse/transpose.hpp"

#include "core/sort.hpp"
#include "sparse/rows.hpp"

namespace slant {
namespace {

// A key holds an entry's column in its low half, and its row in the high half, which the sort only carries along.
constexpr int kHalfKey = 32;

Buffer<Key> keys_of_entries(const Executor &exec, const Csr &matrix) {
  Buffer<Key> keys(exec, matrix.entries);
  Key *const key = keys.data();
  for_each_row(
      exec, matrix, SLANT_LAMBDA(Count i, Team team) {
        team.share(matrix.row(i), [&](CsrIndex k) { key[k] = Key(i) << kHalfKey | Key(matrix.column[k]); });
      });
  return keys;
}

Buffer<CsrIndex> starts_of_columns(const Executor &exec, const Buffer<Key> &sorted, Index cols) {
  const Key *const key = sorted.data();
  const auto entries = CsrIndex(sorted.size());
  return tabulate<CsrIndex>(
      exec, Count(cols) + 1, SLANT_LAMBDA(Count j) {
        return partition_point({0, entries}, [&](CsrIndex k) { return Index(key[k]) < j; });
      });
}

Buffer<Index> rows_of_entries(const Executor &exec, const Buffer<Key> &keys) {
  const Key *const key = keys.data();
  return tabulate<Index>(
      exec, keys.size(), SLANT_LAMBDA(Count k) { return key[k] >> kHalfKey; });
}

} // namespace

// The sort is stable, so the rows ascend within each column.
Transpose::Transpose(const Executor &exec, const Csr &matrix) : exec_(exec), rows_(matrix.cols), cols_(matrix.rows) {
  Buffer<Key> keys = keys_of_entries(exec, matrix);
  origin_ = sort_keys(exec, keys, bits_below(matrix.cols));
  row_start_ = starts_of_columns(exec, keys, matrix.cols);
  column_ = rows_of_entries(exec, keys);
}

Buffer<Scalar> Transpose::values_of(const Csr &matrix, bool conjugates) const {
  const CsrIndex *const from = origin();
  return tabulate<Scalar>(
      exec_, matrix.entries,
      SLANT_LAMBDA(Count k) { return conjugates ? conjugate(matrix.value[from[k]]) : matrix.value[from[k]]; });
}

} // namespace slant
