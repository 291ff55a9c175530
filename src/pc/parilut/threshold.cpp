#include "pc/parilut/threshold.hpp"

#include "core/reduce.hpp"
#include "pc/parilut/selection.hpp"
#include "sparse/rows.hpp"

namespace slant {
namespace {

Buffer<Key> keys_of(const Executor &exec, const Split &factors) {
  Buffer<Key> keys(exec, factors.entries);
  Key *const key = keys.data();
  for_each_row(
      exec, factors, SLANT_LAMBDA(Count i, Team team) {
        team.share(factors.row(i), [&](CsrIndex k) { key[k] = key_of(i, factors.column[k], factors.value[k]); });
      });
  return keys;
}

} // namespace

Tally count_entries(const Executor &exec, const Split &factors) {
  const Count lower = sum_of(
      exec, factors.rows, SLANT_LAMBDA(Count i) { return Count(factors.lower(i).size()); });
  return {{lower, factors.entries - lower}};
}

Ranking::Ranking(const Executor &exec, const Split &factors)
    : exec_(exec), entries_(count_entries(exec, factors)), keys_(keys_of(exec, factors)) {}

Cutoffs Ranking::cutoffs_for(Tally budget) const {
  Cutoffs cutoffs = Cutoffs::lowest();
  for (const Side side : {kLower, kUpper}) {
    if (entries_.of[side] <= budget.of[side]) continue;
    const Count first_dropped = (side == kLower ? entries_.of[kUpper] : 0) + budget.of[side];
    cutoffs.of[side] = std::max(cutoffs.of[side], select_by_rank(exec_, keys_.data(), keys_.size(), first_dropped));
  }
  return cutoffs;
}

OwnedSplit filtered(const Executor &exec, const Split &factors, Cutoffs cutoffs) {
  const auto keeps = SLANT_LAMBDA(Count i, CsrIndex k) {
    return cutoffs.keeps(key_of(i, factors.column[k], factors.value[k]));
  };
  OwnedSplit result;
  result.row_start = {exec, Count(factors.rows) + 1};
  CsrIndex *const start = result.row_start.data();
  for_each_row(
      exec, factors, SLANT_LAMBDA(Count i, Team team) {
        CsrIndex count = 0;
        team.share(factors.row(i), [&](CsrIndex k) { count += keeps(i, k); });
        count = team.sum(count);
        if (team.lane == 0) start[i] = count;
      });
  const CsrIndex entries = exec.exclusive_scan(start, factors.rows);

  result.column = {exec, entries};
  result.value = {exec, entries};
  result.diagonal = {exec, factors.rows};
  Index *const column = result.column.data();
  CsrIndex *const diagonal = result.diagonal.data();
  Scalar *const value = result.value.data();
  for_each_row(
      exec, factors, SLANT_LAMBDA(Count i, Team team) {
        team.compact(
            factors.row(i), start[i], [&](CsrIndex k) { return keeps(i, k); },
            [&](CsrIndex k, CsrIndex entry) {
              column[entry] = factors.column[k];
              value[entry] = factors.value[k];
              if (factors.column[k] == i) diagonal[i] = entry;
            });
      });
  return result;
}

OwnedSplit mirrored(const Executor &exec, const Split &factors) {
  const Offsets upper = offsets_of(
      exec, factors.rows, SLANT_LAMBDA(Count i) { return factors.upper(i).size(); });
  const CsrIndex *const first_upper = upper.start.data();
  // The entries of U come in the order of their rows, so a stable sort by column gives the rows of L.
  Buffer<Key> columns(exec, upper.total);
  Buffer<Index> rows(exec, upper.total);
  Key *const unsorted = columns.data();
  Index *const row_of = rows.data();
  for_each_row(
      exec, factors, SLANT_LAMBDA(Count i, Team team) {
        team.share(factors.upper(i), [&](CsrIndex k) {
          const CsrIndex e = first_upper[i] + k - factors.upper(i).begin;
          unsorted[e] = factors.column[k];
          row_of[e] = Index(i);
        });
      });
  const Buffer<CsrIndex> origins = sort_keys(exec, columns, bits_below(factors.rows));
  const Key *const sorted = columns.data();
  const CsrIndex *const origin = origins.data();
  const Span all{0, upper.total};

  OwnedSplit result;
  result.row_start = tabulate<CsrIndex>(
      exec, Count(factors.rows) + 1,
      SLANT_LAMBDA(Count i) { return lower_bound(sorted, all, Key(i)) + i + first_upper[i]; });
  result.column = {exec, 2 * Count(upper.total) + factors.rows};
  result.value = {exec, result.column.size()};
  result.diagonal = {exec, factors.rows};
  const CsrIndex *const start = result.row_start.data();
  CsrIndex *const diagonal = result.diagonal.data();
  Index *const column = result.column.data();
  for_each_row(
      exec, factors, SLANT_LAMBDA(Count i, Team team) {
        const CsrIndex middle = start[i + 1] - factors.upper(i).size() - 1, first_lower = start[i] - i - first_upper[i];
        if (team.lane == 0) diagonal[i] = middle;
        team.share(Span{start[i], start[i + 1]}, [&](CsrIndex k) {
          column[k] = k < middle ? row_of[origin[first_lower + k - start[i]]]
                                 : factors.column[factors.diagonal[i] + k - middle];
        });
      });
  return result;
}

} // namespace slant
