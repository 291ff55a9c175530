#include "sparse/graph.hpp"

#include "core/sort.hpp"
#include "sparse/blocks.hpp"
#include "sparse/rows.hpp"

#include <limits>

namespace slant {
namespace {

// A row and a column in one key, which sorts as the entries of a Csr do.
struct Coordinates {
  int bits;

  SLANT_HD Key key(Count row, Count column) const { return Key(row) << bits | Key(column); }
  SLANT_HD CsrIndex column(Key both) const { return CsrIndex(both & ((Key(1) << bits) - 1)); }
};

OwnedCsr graph_of_sorted(const Executor &exec, const Buffer<Key> &sorted, Index rows, Coordinates coordinates) {
  const Key *const keys = sorted.data();
  const Span all{0, CsrIndex(sorted.size())};
  OwnedCsr graph;
  graph.row_start = tabulate<CsrIndex>(
      exec, Count(rows) + 1, SLANT_LAMBDA(Count i) { return lower_bound(keys, all, coordinates.key(i, 0)); });
  graph.column = tabulate<Index>(
      exec, all.end, SLANT_LAMBDA(Count k) { return coordinates.column(keys[k]); });
  return graph;
}

struct Links {
  Csr graph;
  const Index *group, *within;

  // The other group that entry k of row i leads to, or -1.
  SLANT_HD Index target(Count i, CsrIndex k) const {
    const CsrIndex j = graph.column[k];
    return group[j] != group[i] && (!within || within[j] == within[i]) ? group[j] : -1;
  }

  // Skips a link that the entry before, or the same entry of the row before, makes too. Few repeats remain to sort.
  template <class Visit>
  SLANT_HD void visit_row(Count i, const Visit &visit) const {
    const Span row = graph.row(i), before = i > 0 && group[i - 1] == group[i] ? graph.row(i - 1) : Span{0, 0};
    Index last = -1;
    for (CsrIndex k = 0; k < row.size(); ++k) {
      const Index other = target(i, row.begin + k);
      if (other < 0 || other == last) continue;
      if (k >= before.size() || target(i - 1, before.begin + k) != other) visit(other);
      last = other;
    }
  }
};

template <class Visit>
SLANT_HD void visit_blocks(const ShortRows &matrix, int block, Count point, const Visit &visit) {
  const auto any = [](Count, Index) { return true; };
  for (Index j = next_block(matrix, block, point, 0, any); j >= 0; j = next_block(matrix, block, point, j + 1, any))
    visit(j);
}

bool has_full_blocks(const Executor &exec, const Csr &matrix, int block) {
  auto flag = Buffer<int>::zeros(exec, 1);
  int *const has_gap = flag.data();
  for_each_team(
      exec, matrix.rows, team_size_for(matrix.entries / block, 2 * Count(matrix.rows)),
      SLANT_LAMBDA(Count i, Team team) {
        const Span row = matrix.row(i), first = matrix.row(Index(i) / block * block);
        if (row.size() != first.size() || row.size() % block != 0) return void(*has_gap = 1);
        const bool is_first = row.begin == first.begin;
        // Columns ascend, so the two ends of a block settle it.
        team.share(Span{0, row.size() / block}, [&](CsrIndex k) {
          const Index *const own = matrix.column + row.begin + k * block;
          const Index left = matrix.column[first.begin + k * block];
          if ((is_first && left % block != 0) || own[0] != left || own[block - 1] != left + block - 1) *has_gap = 1;
        });
      });
  return fetch(exec, has_gap) == 0;
}

OwnedCsr graph_of_full_blocks(const Executor &exec, const Csr &matrix, int block) {
  OwnedCsr graph{{}, {exec, matrix.entries / block / block}, {}};
  graph.row_start = tabulate<CsrIndex>(
      exec, matrix.rows / block + 1, SLANT_LAMBDA(Count i) { return matrix.row_start[i * block] / (block * block); });
  const Csr blocks = graph.view();
  Index *const column = graph.column.data();
  for_each_row(
      exec, blocks, SLANT_LAMBDA(Count i, Team team) {
        const Span row = blocks.row(i);
        const Index *const plain = matrix.column + matrix.row_start[i * block];
        team.share(row, [&](CsrIndex k) { column[k] = plain[(k - row.begin) * block] / block; });
      });
  return graph;
}

} // namespace

Buffer<Index> narrowed(const Executor &exec, const std::int64_t *columns, Count count) {
  return tabulate<Index>(
      exec, count, SLANT_LAMBDA(Count k) { return columns[k]; });
}

OwnedCsr block_graph(const Executor &exec, const Csr &matrix, int block) {
  if (has_full_blocks(exec, matrix, block)) return graph_of_full_blocks(exec, matrix, block);
  ShortRows all_rows(matrix);
  all_rows.limit = std::numeric_limits<CsrIndex>::max();
  const Index points = matrix.rows / block;
  Offsets offsets = offsets_of(
      exec, points, SLANT_LAMBDA(Count i) {
        CsrIndex count = 0;
        visit_blocks(all_rows, block, i, [&](Index) { ++count; });
        return count;
      });
  OwnedCsr graph{std::move(offsets.start), {exec, offsets.total}, {}};
  const CsrIndex *const start = graph.row_start.data();
  Index *const column = graph.column.data();
  for_each(
      exec, points, SLANT_LAMBDA(Count i) {
        CsrIndex next = start[i];
        visit_blocks(all_rows, block, i, [&](Index j) { column[next++] = j; });
      });
  return graph;
}

OwnedCsr quotient_graph(const Executor &exec, const Csr &graph, const Index *group, Index groups, const Index *within) {
  const Links links{graph, group, within};
  const Coordinates coordinates{bits_below(groups)};
  const Offsets offsets = offsets_of(
      exec, graph.rows, SLANT_LAMBDA(Count i) {
        CsrIndex count = 0;
        links.visit_row(i, [&](Index) { count += 2; });
        return count;
      });
  Buffer<Key> keys(exec, offsets.total);
  const CsrIndex *const start = offsets.start.data();
  Key *const unsorted = keys.data();
  for_each(
      exec, graph.rows, SLANT_LAMBDA(Count i) {
        CsrIndex next = start[i];
        if (next == start[i + 1]) return;
        links.visit_row(i, [&](Index other) {
          unsorted[next++] = coordinates.key(group[i], other);
          unsorted[next++] = coordinates.key(other, group[i]);
        });
      });
  sort_keys(exec, keys, 2 * coordinates.bits);
  return graph_of_sorted(exec, gathered(exec, keys.data(), run_starts(exec, keys)), groups, coordinates);
}

Rearranged sorted_by_coordinates(const Executor &exec, Buffer<Key> keys, Index rows) {
  const Coordinates coordinates{bits_below(rows)};
  Buffer<CsrIndex> origin = sort_keys(exec, keys, 2 * coordinates.bits);
  return {graph_of_sorted(exec, keys, rows, coordinates), std::move(origin)};
}

Rearranged permuted_with_diagonal(const Executor &exec, const Csr &matrix, const Index *position) {
  const Coordinates coordinates{bits_below(matrix.rows)};
  const Offsets added = offsets_of(
      exec, matrix.rows, SLANT_LAMBDA(Count i) { return find(matrix.column, matrix.row(i), i) < 0; });
  Buffer<Key> keys(exec, matrix.entries + added.total);
  const CsrIndex *const before = added.start.data();
  Key *const key = keys.data();
  for_each_row(
      exec, matrix, SLANT_LAMBDA(Count i, Team team) {
        team.share(matrix.row(i),
                   [&](CsrIndex k) { key[k] = coordinates.key(position[i], position[matrix.column[k]]); });
        if (team.lane == 0 && before[i + 1] > before[i])
          key[matrix.entries + before[i]] = coordinates.key(position[i], position[i]);
      });
  return sorted_by_coordinates(exec, std::move(keys), matrix.rows);
}

} // namespace slant
