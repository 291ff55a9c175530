#include "mat/long_rows.hpp"

#include "core/parallel.hpp"
#include "mat/diagonal/kernels.hpp"

#include <algorithm>
#include <limits>

namespace slant {
namespace {

struct LongRow {
  Index row;
  Span span;
};

std::vector<LongRow> find_long_rows(const Executor &exec, const ShortRows &matrix) {
  const Buffer<Index> selected = select(
      exec, matrix.rows, SLANT_LAMBDA(Count i) { return matrix.is_long(i); });
  const Index *const row = selected.data();
  const auto describe = SLANT_LAMBDA(Count k) { return LongRow{row[k], matrix.row(row[k])}; };
  return tabulate<LongRow>(exec, selected.size(), describe).to_host();
}

// Calls body(chunk, j) for every entry j of the copy.
template <class Body>
void for_each_entry(const Executor &exec, const Buffer<CsrIndex> &chunk_start, Count entries, const Body &body) {
  const CsrIndex *const start = chunk_start.data();
  const Span chunks{0, CsrIndex(chunk_start.size())};
  for_each(
      exec, entries, SLANT_LAMBDA(Count j) { body(lower_bound(start, chunks, j + 1) - 1, j); });
}

} // namespace

LongRows::LongRows(const Executor &exec, const ShortRows &matrix) : exec_(exec) {
  std::vector<Index> rows;
  std::vector<CsrIndex> starts, sources;
  for (const LongRow &row : find_long_rows(exec, matrix))
    for (Count source = row.span.begin; source < row.span.end; source += kChunkEntries) {
      rows.push_back(row.row);
      starts.push_back(CsrIndex(entries_));
      sources.push_back(CsrIndex(source));
      entries_ += std::min<Count>(kChunkEntries, row.span.end - source);
    }
  if (rows.empty()) return;
  starts.push_back(CsrIndex(entries_));
  chunk_row_ = {exec, rows};
  chunk_start_ = {exec, starts};
  chunk_source_ = {exec, sources};
  chunk_sums_ = {exec, chunk_row_.size()};
}

void LongRows::fill(const Csr &matrix) {
  if (values_.size() != entries_) {
    columns_ = {exec_, entries_};
    values_ = {exec_, entries_};
  }
  const CsrIndex *const start = chunk_start_.data(), *const source = chunk_source_.data();
  Index *const columns = columns_.data();
  Scalar *const values = values_.data();
  for_each_entry(
      exec_, chunk_start_, entries_, SLANT_LAMBDA(CsrIndex chunk, Count j) {
        const Count k = source[chunk] + (j - start[chunk]);
        columns[j] = Index(matrix.column[k]);
        values[j] = matrix.value[k];
      });
}

void LongRows::add_product(const Product &product) {
  for (int v = 0; entries_ > 0 && v < product.vectors.count; ++v) add_product_with_one_vector(product.of_vectors(v));
}

void LongRows::add_product_with_one_vector(const Product &product) {
  // The shape serves only to clip partial blocks, and these are 1 x 1.
  constexpr Index kUnbounded = std::numeric_limits<Index>::max();
  const RemainderView chunks{
      kUnbounded,      kUnbounded,    1, Index(chunk_row_.size()), chunk_row_.data(), chunk_start_.data(),
      columns_.data(), values_.data()};
#ifdef SLANT_HAVE_CUDA
  if (exec_.on_device()) {
    Scalar *const sums = chunk_sums_.data(), *const y = product.y;
    device::multiply_chunks(chunks, product.x, sums);
    // A row's first chunk adds up the others in order, so that the result repeats.
    return for_each(
        exec_, chunks.listed, SLANT_LAMBDA(Count first) {
          const Index row = chunks.block_row[first];
          if (first > 0 && chunks.block_row[first - 1] == row) return;
          const CsrIndex end = lower_bound(chunks.block_row, {CsrIndex(first), chunks.listed}, row + 1);
          Scalar sum = y[row];
          for (Count chunk = first; chunk < end; ++chunk) sum += sums[chunk] * product.scale;
          y[row] = sum;
        });
  }
#endif
  host::multiply(chunks, product.accumulating());
}

Count LongRows::bytes() const {
  return chunk_row_.bytes() + chunk_start_.bytes() + chunk_source_.bytes() + columns_.bytes() + values_.bytes() +
         chunk_sums_.bytes();
}

} // namespace slant
