#include "distributed/matrix.hpp"

#include "sparse/rows.hpp"

namespace slant {
namespace {

// The part of row i that lies in the corner. Own columns come first.
SLANT_HD Span corner_row(const DistributedView &matrix, Count i) {
  if (i >= matrix.rows.owned() || i >= matrix.local.pattern.rows) return {0, 0};
  const Span row = matrix.local.pattern.row(i);
  if (row.size() == 0 || matrix.local.pattern.column[row.end - 1] < matrix.cols.owned()) return row;
  return {row.begin, lower_bound(matrix.local.pattern.column, row, matrix.cols.owned())};
}

// Whether all of the second row comes after the first, as ghost columns do after a corner.
SLANT_HD bool follows(const Index *a, Span in_a, const Index *b, Span in_b) {
  return in_a.size() == 0 || in_b.size() == 0 || a[in_a.end - 1] < b[in_b.begin];
}

// Copies the first blocks of a row to another, where they begin at block `to`.
SLANT_HD void copy_blocks(const BlockCsr &source, Span source_row, CsrIndex count, const BlockCsr &target,
                          Span target_row, CsrIndex to, Scalar *value, Team team) {
  const auto in = source.block(source_row, source_row.begin), out = target.block(target_row, to);
  for (int r = 0; r < source.height; ++r)
    team.share(Span{0, count * source.width}, [&](CsrIndex c) { value[out(r, 0) + c] = source.value[in(r, 0) + c]; });
}

// The last entries of some rows, as many as `lists` has room for. Without `chosen`, of every row.
Entries ends_of_rows(const Executor &exec, const DistributedView &matrix, const Index *chosen, const Offsets &lists) {
  const BlockCsr a = matrix.local;
  const Count count = lists.total;
  Entries entries{a.height, a.width, {exec, count}, {exec, count}, {exec, count * a.height * a.width}};
  const CsrIndex *const start = lists.start.data();
  Address *const row = entries.row.data(), *const column = entries.column.data();
  Scalar *const value = entries.value.data();
  for_each_team(
      exec, lists.start.size() - 1, team_size_for(a.pattern.entries, a.pattern.rows),
      SLANT_LAMBDA(Count list, Team team) {
        if (start[list] == start[list + 1]) return;
        const Count i = chosen ? chosen[list] : list;
        const Span span = a.pattern.row(i);
        const Address own = matrix.rows.address(i);
        team.share(Span{start[list], start[list + 1]}, [&](CsrIndex e) {
          const CsrIndex k = span.end - (start[list + 1] - e);
          row[e] = own, column[e] = matrix.cols.address(a.pattern.column[k]);
          if (a.height * a.width == 1) return void(value[e] = a.value[k]);
          for (int r = 0; r < a.height; ++r)
            for (int c = 0; c < a.width; ++c)
              value[(Count(e) * a.height + r) * a.width + c] = a.value[a.block(span, k)(r, c)];
        });
      });
  return entries;
}

// Calls visit(column) for the columns of two rows, ascending and once each.
template <class Visit>
SLANT_HD void visit_union(const Index *a, Span in_a, const Index *b, Span in_b, const Visit &visit) {
  while (in_a.size() > 0 || in_b.size() > 0) {
    const bool takes_a = in_a.size() > 0 && (in_b.size() == 0 || a[in_a.begin] <= b[in_b.begin]);
    const Index column = takes_a ? a[in_a.begin++] : b[in_b.begin];
    in_b.begin += in_b.size() > 0 && b[in_b.begin] == column;
    visit(column);
  }
}

Pattern united_pattern(const Executor &exec, const DistributedView &matrix, const Csr &other) {
  const Index *const own = matrix.local.pattern.column;
  check_entries(matrix.local.pattern.entries + other.entries);
  Offsets offsets = offsets_of(
      exec, other.rows, SLANT_LAMBDA(Count i) {
        const Span row = corner_row(matrix, i), added = other.row(i);
        if (follows(own, row, other.column, added)) return row.size() + added.size();
        CsrIndex length = 0;
        visit_union(own, row, other.column, added, [&](Index) { ++length; });
        return length;
      });
  Pattern pattern{other.cols, std::move(offsets.start), {exec, offsets.total}};
  const CsrIndex *const start = pattern.row_start.data();
  Index *const column = pattern.column.data();
  for_each_row(
      exec, pattern.view(), SLANT_LAMBDA(Count i, Team team) {
        const Span row = corner_row(matrix, i), added = other.row(i);
        CsrIndex next = start[i];
        if (follows(own, row, other.column, added)) {
          team.share(row, [&](CsrIndex k) { column[next + (k - row.begin)] = own[k]; });
          team.share(added, [&](CsrIndex k) { column[next + row.size() + (k - added.begin)] = other.column[k]; });
        } else if (team.lane == 0) {
          visit_union(own, row, other.column, added, [&](Index j) { column[next++] = j; });
        }
      });
  return pattern;
}

bool has_ghosts(Ranks &ranks, const Distributed &share) {
  return ranks.any(share.rows.ghosts() > 0 || share.cols.ghosts() > 0);
}

} // namespace

Entries outside_entries(const Executor &exec, const DistributedView &matrix) {
  const Csr pattern = matrix.local.pattern;
  return ends_of_rows(
      exec, matrix, nullptr,
      offsets_of(
          exec, pattern.rows, SLANT_LAMBDA(Count i) { return pattern.row(i).size() - corner_row(matrix, i).size(); }));
}

Entries entries_of(const Executor &exec, const Ranks &ranks, const Csr &corner) {
  const NumberingView rows{ranks.own(), 1, corner.rows, 0, nullptr}, cols{ranks.own(), 1, corner.cols, 0, nullptr};
  return ends_of_rows(exec, {as_blocks(corner), rows, cols}, nullptr,
                      {{exec, corner.row_start, Count(corner.rows) + 1}, CsrIndex(corner.entries)});
}

Distributed summed(const Executor &exec, const Ranks &ranks, const Entries &entries, const Numbering &rows,
                   Index own_cols) {
  const Numbering cols(exec, ranks, own_cols, entries.column);
  return {summed(exec, entries, rows.view(), cols.view()), rows, cols};
}

OwnedBlockCsr assembled(const Executor &exec, const DistributedView &matrix, const Entries &others, NumberingView rows,
                        NumberingView cols) {
  const OwnedBlockCsr added = summed(exec, others, rows, cols);
  const BlockCsr a = matrix.local, b = added.view();
  OwnedBlockCsr sum(exec, shared(united_pattern(exec, matrix, b.pattern)), a.height, a.width);
  const BlockCsr result = sum.view();
  Scalar *const value = sum.value.data();
  for_each_row(
      exec, result.pattern, SLANT_LAMBDA(Count i, Team team) {
        const Span row = result.pattern.row(i), in_a = corner_row(matrix, i), in_b = b.pattern.row(i);
        if (follows(a.pattern.column, in_a, b.pattern.column, in_b)) {
          if (in_a.size() > 0) copy_blocks(a, a.pattern.row(i), in_a.size(), result, row, row.begin, value, team);
          if (in_b.size() > 0) copy_blocks(b, in_b, in_b.size(), result, row, row.end - in_b.size(), value, team);
          return;
        }
        team.share(row, [&](CsrIndex k) {
          const Index j = result.pattern.column[k];
          const CsrIndex of_a = find(a.pattern.column, in_a, j, k - row.begin), of_b = find(b.pattern.column, in_b, j);
          for (int r = 0; r < a.height; ++r)
            for (int c = 0; c < a.width; ++c)
              value[result.block(row, k)(r, c)] =
                  (of_a < 0 ? Scalar(0) : a.value[a.block(a.pattern.row(i), of_a)(r, c)]) +
                  (of_b < 0 ? Scalar(0) : b.value[b.block(in_b, of_b)(r, c)]);
        });
      });
  return sum;
}

Corner::Corner(const Executor &exec, const DistributedView &matrix) : view_(as_plain(matrix.local)) {
  if (view_.rows == matrix.rows.owned() && view_.cols == matrix.cols.owned()) return;
  NumberingView rows = matrix.rows, cols = matrix.cols;
  rows.ghost_points = cols.ghost_points = 0;
  copy_ = assembled(exec, matrix, {}, rows, cols);
  view_ = as_plain(copy_.view());
}

Bordered bordered(const Executor &exec, const Ranks &ranks, const DistributedView &corner, const Entries &border,
                  int block) {
  const Numbering points(exec, ranks, corner.rows.owned() / block, concatenated(exec, border.row, border.column),
                         block);
  return {assembled(exec, corner, border, points.view(block), points.view(block)), points};
}

Bordered bordered(const Executor &exec, Ranks &ranks, Distributed share) {
  if (!has_ghosts(ranks, share)) return {std::move(share.local), share.rows};
  const Entries border = delivered(exec, ranks, outside_entries(exec, share.view()), Owners::OfBoth);
  return bordered(exec, ranks, share.view(), border);
}

Distributed redistributed(const Executor &exec, Ranks &ranks, Distributed share, Owners owners) {
  if (!has_ghosts(ranks, share)) return share;
  const Entries arrived = delivered(exec, ranks, outside_entries(exec, share.view()), owners);
  const Numbering rows(exec, ranks, share.rows.owned(), arrived.row),
      cols(exec, ranks, share.cols.owned(), arrived.column);
  return {assembled(exec, share.view(), arrived, rows.view(), cols.view()), rows, cols};
}

Entries ghost_rows_of(const Executor &exec, Ranks &ranks, const Halo &halo, const DistributedView &matrix) {
  const Index *const lent = halo.lent().data();
  const Offsets lists = offsets_of(
      exec, halo.lent().size(), SLANT_LAMBDA(Count k) { return matrix.local.pattern.row(lent[k]).size(); });
  const std::vector<CsrIndex> start = lists.start.to_host();
  std::vector<Parcel> parcels = halo.channel().incoming();
  auto first = start.begin();
  for (Parcel &parcel : parcels) {
    const auto last = first + parcel.items;
    parcel.items = *last - *std::exchange(first, last);
  }
  return sent(exec, ranks, ends_of_rows(exec, matrix, lent, lists), parcels);
}

Distributed with_ghost_rows(const Executor &exec, Ranks &ranks, const Halo &halo, Distributed matrix) {
  if (halo.is_idle()) return matrix;
  const DistributedView view = matrix.view();
  const Entries outside = concatenated(exec, outside_entries(exec, view), ghost_rows_of(exec, ranks, halo, view));
  const Numbering cols(exec, ranks, matrix.cols.owned(), outside.column);
  return {assembled(exec, view, outside, halo.points().view(), cols.view()), halo.points(), cols};
}

} // namespace slant
