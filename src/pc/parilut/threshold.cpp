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
        const Span row = factors.row(i);
        CsrIndex next = start[i];
        for (CsrIndex k = row.begin + team.lane; k - team.lane < row.end; k += team.size) {
          const bool is_kept = k < row.end && keeps(i, k);
          const CsrIndex entry = team.claim(is_kept, next);
          if (!is_kept) continue;
          column[entry] = factors.column[k];
          value[entry] = factors.value[k];
          if (factors.column[k] == i) diagonal[i] = entry;
        }
      });
  return result;
}

} // namespace slant
