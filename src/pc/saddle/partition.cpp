#include "pc/saddle/partition.hpp"

#include "sparse/product.hpp"
#include "sparse/rows.hpp"

namespace slant::saddle {
namespace {

// Those rows, with the columns that have a new number.
OwnedBlockCsr submatrix(const Executor &exec, const Csr &matrix, const Buffer<Index> &rows, const Index *number,
                        Index cols) {
  const Index *const row = rows.data();
  const int team_size = team_size_for(matrix.entries, matrix.rows);
  Buffer<CsrIndex> lengths(exec, rows.size() + 1);
  CsrIndex *const length = lengths.data();
  for_each_team(
      exec, rows.size(), team_size, SLANT_LAMBDA(Count i, Team team) {
        CsrIndex kept = 0;
        team.share(matrix.row(row[i]), [&](CsrIndex k) { kept += number[matrix.column[k]] >= 0; });
        kept = team.sum(kept);
        if (team.lane == 0) length[i] = kept;
      });
  Pattern pattern = pattern_with_lengths(exec, std::move(lengths), cols);
  const CsrIndex *const start = pattern.row_start.data();
  Index *const column = pattern.column.data();
  OwnedBlockCsr result(exec, shared(std::move(pattern)));
  Scalar *const value = result.value.data();
  for_each_team(
      exec, rows.size(), team_size, SLANT_LAMBDA(Count i, Team team) {
        team.compact(
            matrix.row(row[i]), start[i], [&](CsrIndex k) { return number[matrix.column[k]] >= 0; },
            [&](CsrIndex k, CsrIndex entry) {
              column[entry] = number[matrix.column[k]], value[entry] = matrix.value[k];
            });
      });
  return result;
}

Buffer<Index> rows_marked(const Executor &exec, const Index *marks, Index mark, Index among) {
  return select(
      exec, among, SLANT_LAMBDA(Count i) { return marks[i] == mark; });
}

// For each of so many points, its position in the list, or -1.
Buffer<Index> positions_in(const Executor &exec, const Buffer<Index> &list, Index points) {
  Buffer<Index> positions = repeated<Index>(exec, points, -1);
  Index *const position = positions.data();
  const Index *const point = list.data();
  for_each(
      exec, list.size(), SLANT_LAMBDA(Count k) { position[point[k]] = Index(k); });
  return positions;
}

Buffer<Address> addresses_of(const Executor &exec, NumberingView points, const Index *point, Count count,
                             const Index *number_at_owner) {
  return tabulate<Address>(
      exec, count,
      SLANT_LAMBDA(Count k) { return address_of(rank_of(points.address(point[k])), number_at_owner[point[k]]); });
}

Buffer<Scalar> diagonal_of_schur(const Executor &exec, const Csr &a, const Buffer<Index> &constraints,
                                 const Index *marks, const Scalar *diagonal, Real weight) {
  Buffer<Scalar> result(exec, constraints.size());
  Scalar *const value = result.data();
  const Index *const row = constraints.data();
  for_each_team(
      exec, result.size(), team_size_for(a.entries, a.rows), SLANT_LAMBDA(Count c, Team team) {
        const Index i = row[c];
        Scalar sum = 0;
        team.share(a.row(i), [&](CsrIndex k) {
          const Index j = a.column[k];
          const CsrIndex mirror = marks[j] ? -1 : find(a.column, a.row(j), i);
          if (mirror >= 0 && !is_zero(diagonal[j])) sum += a.value[k] * quotient(a.value[mirror], diagonal[j]);
        });
        sum = team.sum(sum);
        if (team.lane == 0) value[c] = diagonal[i] - sum * weight;
      });
  return result;
}

// The own rows of | -diag(K)^-1 G |, in the matrix's order.
//                 |       I       |
OwnedBlockCsr elimination(const Executor &exec, const Csr &a, Index rows, const Scalar *diagonal, const Index *number,
                          Index constraints) {
  Offsets offsets = offsets_of(
      exec, rows, SLANT_LAMBDA(Count i) {
        CsrIndex length = number[i] >= 0;
        for (CsrIndex k = a.row(i).begin; k < a.row(i).end && number[i] < 0; ++k) length += number[a.column[k]] >= 0;
        return length;
      });
  Pattern pattern{constraints, std::move(offsets.start), {exec, offsets.total}};
  const CsrIndex *const start = pattern.row_start.data();
  Index *const column = pattern.column.data();
  OwnedBlockCsr result(exec, shared(std::move(pattern)));
  Scalar *const value = result.value.data();
  for_each(
      exec, rows, SLANT_LAMBDA(Count i) {
        CsrIndex next = start[i];
        if (number[i] >= 0) column[next] = number[i], value[next] = 1;
        for (CsrIndex k = a.row(i).begin; k < a.row(i).end && number[i] < 0; ++k)
          if (number[a.column[k]] >= 0)
            column[next] = number[a.column[k]],
            value[next++] = is_zero(diagonal[i]) ? 0 : -quotient(a.value[k], diagonal[i]);
      });
  return result;
}

Buffer<Index> own_points_only(const Executor &exec, NumberingView points) {
  return tabulate<Index>(
      exec, points.size(), SLANT_LAMBDA(Count i) { return i < points.owned() ? i : -1; });
}

} // namespace

Buffer<Index> mark_constraints(const Executor &exec, const RowMeasures &rows, bool is_negative) {
  const RowMeasuresView row = rows.view();
  return tabulate<Index>(
      exec, rows.size.size(), SLANT_LAMBDA(Count i) {
        return row.is_coupled(i) && (row.lacks_diagonal(i) || (real_part(row.diagonal[i]) < 0) != is_negative);
      });
}

Partition::Partition(const Executor &exec, Ranks &ranks, const Share &matrix, const Buffer<Scalar> &diagonal,
                     const Buffer<Index> &marks)
    : exec_(exec), ranks_(ranks), whole_(exec, ranks, matrix) {
  const Halo halo(exec, ranks, whole_.points());
  marks_ = halo.extended(marks);
  diagonal_ = halo.extended(diagonal);
  for (const Part part : {Part::Primal, Part::Constraints}) selections_[int(part)] = number(part, halo);
}

Buffer<Index> Partition::select_rows(Part part, Index among) const {
  return rows_marked(exec_, marks_.data(), part == Part::Constraints, among);
}

// Ghosts keep their order, since their owners' numbers do.
Partition::Selection Partition::number(Part part, const Halo &halo) const {
  const Buffer<Index> own = rows_of(part), all = select_rows(part, whole_.points().size());
  const Buffer<Index> at_owner = halo.extended(positions_in(exec_, own, whole_.points().owned()));
  const Buffer<Address> ghosts =
      addresses_of(exec_, whole_.points().view(), all.data() + own.size(), all.size() - own.size(), at_owner.data());
  return {{exec_, ranks_, Index(own.size()), ghosts}, positions_in(exec_, all, whole_.points().size())};
}

Distributed Partition::primal_rows(Part columns) const {
  const auto &[points, number] = selection(columns);
  return {submatrix(exec_, whole_.view(), rows_of(Part::Primal), number.data(), points.size()),
          selection(Part::Primal).points.without_ghosts(), points};
}

Buffer<Scalar> Partition::schur_diagonal(Real weight) const {
  return diagonal_of_schur(exec_, whole_.view(), rows_of(Part::Constraints), marks_.data(), diagonal_.data(), weight);
}

// Each rank has the own columns of | B C | in full, and so can sum their terms.
Distributed Partition::schur_complement() const {
  const auto &[points, number] = selection(Part::Constraints);
  const OwnedBlockCsr left = submatrix(exec_, whole_.view(), select_rows(Part::Constraints, whole_.points().size()),
                                       own_points_only(exec_, whole_.points().view()).data(), whole_.points().owned());
  const OwnedBlockCsr right =
      elimination(exec_, whole_.view(), whole_.points().owned(), diagonal_.data(), number.data(), points.size());
  const SharedPattern pattern = shared(*product_pattern(exec_, left.pattern->view(), right.pattern->view()));
  return redistributed(exec_, ranks_, {product_on(exec_, pattern, left.view(), right.view()), points, points},
                       Owners::OfRows);
}

} // namespace slant::saddle
