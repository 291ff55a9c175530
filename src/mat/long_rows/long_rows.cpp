#include "mat/long_rows/long_rows.hpp"

#include "core/team.hpp"
#include "mat/host_ending.hpp"

namespace slant {
namespace {

struct Chunks {
  Buffer<Chunk> list;
  Count entries;
};

Chunks cut_long_rows(const Executor &exec, const ShortRows &matrix) {
  const Buffer<Index> selected = select(
      exec, matrix.rows, SLANT_LAMBDA(Count i) { return matrix.is_long(i); });
  if (selected.size() == 0) return {};
  const Index *const row = selected.data();
  const Offsets entries = offsets_of(
      exec, selected.size(), SLANT_LAMBDA(Count k) { return matrix.row(row[k]).size(); });
  const Offsets chunks = offsets_of(
      exec, selected.size(), SLANT_LAMBDA(Count k) { return ceil_div(matrix.row(row[k]).size(), kChunkEntries); });
  const CsrIndex *const first_entry = entries.start.data(), *const first_chunk = chunks.start.data();
  const Span all_rows{0, CsrIndex(selected.size())};
  const auto describe = SLANT_LAMBDA(Count c) {
    const CsrIndex k = lower_bound(first_chunk, all_rows, c + 1) - 1;
    const auto skipped = CsrIndex((c - first_chunk[k]) * kChunkEntries);
    const CsrIndex begin = first_entry[k] + skipped, left = first_entry[k + 1] - begin;
    return Chunk{row[k],
                 Index(first_chunk[k]),
                 Index(first_chunk[k + 1] - first_chunk[k]),
                 {begin, begin + (left < kChunkEntries ? left : kChunkEntries)},
                 matrix.row(row[k]).begin + skipped};
  };
  return {tabulate<Chunk>(exec, chunks.total, describe), entries.total};
}

} // namespace

void host::add_product(const LongRowsView &matrix, const Product &product) {
  for (const Chunk *chunk = matrix.chunks; chunk < matrix.chunks + matrix.count; ++chunk)
    for_each_vector(product, [&](const Product &one) {
      Scalar sum = 0;
      for (CsrIndex k = chunk->entries.begin; k < chunk->entries.end; ++k)
        sum += matrix.values[k] * one.x[matrix.columns[k]];
      one.y[chunk->row] += sum * one.scale;
    });
}

LongRows::LongRows(const Executor &exec, const ShortRows &matrix) : exec_(exec) {
  Chunks chunks = cut_long_rows(exec, matrix);
  chunks_ = std::move(chunks.list);
  entries_ = chunks.entries;
}

void LongRows::fill(const Csr &matrix) {
  if (values_.size() != entries_) {
    columns_ = {exec_, entries_};
    values_ = {exec_, entries_};
    partial_sums_ = {exec_, chunks_.size() * kGroupVectors};
    tickets_ = Buffer<unsigned>::zeros(exec_, chunks_.size());
  }
  const Chunk *const chunks = chunks_.data();
  Index *const columns = columns_.data();
  Scalar *const values = values_.data();
  for_each_team(
      exec_, chunks_.size(), kLargestTeam, SLANT_LAMBDA(Count c, Team team) {
        const Chunk chunk = chunks[c];
        team.share(chunk.entries, [&](CsrIndex k) {
          columns[k] = matrix.column[chunk.source + (k - chunk.entries.begin)];
          values[k] = matrix.value[chunk.source + (k - chunk.entries.begin)];
        });
      });
}

void LongRows::add_product(const Product &product) {
  const LongRowsView view{chunks_.size(), chunks_.data(),       columns_.data(),
                          values_.data(), partial_sums_.data(), tickets_.data()};
  SLANT_RUN(exec_, add_product, view, product);
}

Count LongRows::bytes() const {
  return chunks_.bytes() + columns_.bytes() + values_.bytes() + partial_sums_.bytes() + tickets_.bytes();
}

} // namespace slant
