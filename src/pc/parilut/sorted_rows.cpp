// Rows with very many lists, or with a dense row among them, are expanded into their terms, sorted and summed.
#include "pc/parilut/kernels.hpp"

namespace slant {
namespace {

// List 0 of a row is the matrix's, and list m > 0 belongs to entry m - 1 of L.
struct List {
  Span span;      // in the matrix or the factors; for a dense row, the row's own entries, which are looked up in it
  CsrIndex entry; // of L, or -1
  bool is_dense;

  SLANT_HD List(const Search &s, Count i, CsrIndex m) : span(s.matrix.row(i)), entry(-1), is_dense(false) {
    if (m == 0) return;
    entry = s.factors.row_start[i] + m - 1;
    is_dense = s.is_dense(s.factors.column[entry], i);
    span = is_dense ? Span{entry + 1, s.factors.row_start[i + 1]} : s.factors.upper(s.factors.column[entry]);
  }

  SLANT_HD CsrIndex column(const Search &s, CsrIndex t) const {
    return (entry < 0 ? s.matrix : s.factors).column[span.begin + t];
  }
  SLANT_HD Scalar term(const Search &s, CsrIndex t) const {
    const Split &f = s.factors;
    if (entry < 0) return s.matrix.value[span.begin + t];
    const CsrIndex k = is_dense ? find(f.column, f.upper(f.column[entry]), column(s, t)) : span.begin + t;
    return k < 0 ? Scalar(0) : -f.value[entry] * f.value[k];
  }
};

// The list that holds item k.
SLANT_HD CsrIndex owner_of(const CsrIndex *start, Count lists, Count k) {
  return lower_bound(start, {0, CsrIndex(lists)}, k + 1) - 1;
}

// Keys hold the number of the row in `rows`, above the column.
void expand(const Executor &exec, const Search &s, Rows rows, int column_bits, Buffer<Key> &keys,
            Buffer<Scalar> &terms) {
  const Offsets lists = offsets_of(
      exec, rows.count, SLANT_LAMBDA(Count r) { return s.factors.lower(rows.row[r]).size() + 1; });
  const CsrIndex *const first_list = lists.start.data(), all_lists = lists.total;
  const Offsets offsets = offsets_of(
      exec, all_lists, SLANT_LAMBDA(Count m) {
        const CsrIndex r = owner_of(first_list, rows.count, m);
        return List(s, rows.row[r], CsrIndex(m) - first_list[r]).span.size();
      });
  keys = {exec, offsets.total};
  terms = {exec, offsets.total};
  const CsrIndex *const first_term = offsets.start.data();
  Key *const key = keys.data();
  Scalar *const term = terms.data();
  for_each(
      exec, offsets.total, SLANT_LAMBDA(Count k) {
        const CsrIndex m = owner_of(first_term, all_lists, k), r = owner_of(first_list, rows.count, m);
        const List list(s, rows.row[r], m - first_list[r]);
        key[k] = Key(r) << column_bits | Key(list.column(s, CsrIndex(k) - first_term[m]));
        term[k] = list.term(s, CsrIndex(k) - first_term[m]);
      });
}

void sort_batch(const Executor &exec, const Search &s, Rows rows) {
  const int column_bits = bits_below(s.factors.rows);
  Buffer<Key> keys;
  Buffer<Scalar> terms;
  expand(exec, s, rows, column_bits, keys, terms);
  const Buffer<CsrIndex> origins = sort_keys(exec, keys, column_bits + bits_below(rows.count));
  const Span all{0, CsrIndex(keys.size())};
  const Key *const key = keys.data();
  const Buffer<Index> runs = select(
      exec, Count(all.end) + 1, SLANT_LAMBDA(Count k) { return k == 0 || k == all.end || key[k] != key[k - 1]; });

  const Index *const run = runs.data();
  const Span all_runs{0, CsrIndex(runs.size() - 1)};
  const CsrIndex *const origin = origins.data();
  const Scalar *const term = terms.data();
  for_each_team(
      exec, rows.count, kLargestTeam, SLANT_LAMBDA(Count r, Team team) {
        const auto first_run = [&](Count row) {
          return lower_bound(run, all_runs, lower_bound(key, all, Key(row) << column_bits));
        };
        RowSink sink(s, rows.row[r]);
        for (CsrIndex m = first_run(r) + team.lane, end = first_run(r + 1); m - team.lane < end; m += team.size) {
          const Span equal = m < end ? Span{run[m], run[m + 1]} : Span{0, 0};
          Scalar sum = 0;
          for (CsrIndex k = equal.begin; k < equal.end; ++k) sum += term[origin[k]];
          sink.add(team, m < end, CsrIndex(key[equal.begin] & ((Key(1) << column_bits) - 1)), sum);
        }
        sink.finish(team);
      });
}

std::vector<Count> count_terms(const Executor &exec, const Search &s, Rows rows) {
  Buffer<Count> counts(exec, rows.count);
  Count *const count = counts.data();
  for_each_team(
      exec, rows.count, kLargestTeam, SLANT_LAMBDA(Count r, Team team) {
        const Count i = rows.row[r];
        Count terms = 0;
        team.share(Span{0, s.factors.lower(i).size() + 1}, [&](CsrIndex m) { terms += List(s, i, m).span.size(); });
        terms = team.sum(terms);
        if (team.lane == 0) count[r] = terms;
      });
  return counts.to_host();
}

} // namespace

void sort_rows(const Executor &exec, const Search &search, Rows rows) {
  const Count batch_terms = std::max<Count>(1 << 18, search.factors.entries / 8); // a third of the factors' memory
  const std::vector<Count> terms = count_terms(exec, search, rows);
  for (Count first = 0, end = 0; first < rows.count; first = end) {
    for (Count total = 0; end < rows.count && total < batch_terms; ++end) total += terms[end];
    sort_batch(exec, search, {rows.row + first, end - first});
  }
}

} // namespace slant
