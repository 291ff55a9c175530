// Each phase of ParILUT alone, on the executor that SLANT_LOCATION names, against plain code on maps and against the
// host.
#include "support.hpp"

#include "pc/parilut/candidates.hpp"
#include "pc/parilut/elimination.hpp"
#include "pc/parilut/selection.hpp"
#include "pc/parilut/threshold.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace slant::test {
namespace {

using Rows = std::vector<std::map<CsrIndex, Scalar>>;

constexpr Tally kNoLimit{{1 << 30, 1 << 30}};

OwnedSplit stored(const Rows &rows, const Executor &where = exec) {
  std::vector<CsrIndex> start{0}, diagonal;
  std::vector<Index> column;
  std::vector<Scalar> value;
  for (const auto &row : rows) {
    for (const auto &[j, entry] : row) {
      if (j == CsrIndex(start.size()) - 1) diagonal.push_back(CsrIndex(column.size()));
      column.push_back(j);
      value.push_back(entry);
    }
    start.push_back(CsrIndex(column.size()));
  }
  OwnedSplit split{{{where, start}, {where, column}, {where, value}}, {where, diagonal}};
  where.synchronize();
  return split;
}

Rows rows_of(const OwnedSplit &split) {
  const auto start = split.row_start.to_host(), diagonal = split.diagonal.to_host();
  const auto column = split.column.to_host();
  const auto value = split.value.to_host();
  Rows rows(diagonal.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    EXPECT_EQ(column[diagonal[i]], i);
    EXPECT_TRUE(std::is_sorted(column.begin() + start[i], column.begin() + start[i + 1], std::less_equal<>()));
    for (CsrIndex k = start[i]; k < start[i + 1]; ++k) rows[i][column[k]] = value[k];
  }
  return rows;
}

void expect_same(const Rows &rows, const Rows &expected) {
  ASSERT_EQ(rows.size(), expected.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    ASSERT_EQ(rows[i].size(), expected[i].size()) << "row " << i;
    for (const auto &[j, entry] : expected[i]) {
      ASSERT_EQ(rows[i].count(j), 1U) << "entry " << i << ", " << j;
      ASSERT_LT(magnitude(rows[i].at(j) - entry), kRounding) << "entry " << i << ", " << j;
    }
  }
}

// Row i has lower(i) entries left of the diagonal, if there is room, and a few right of it.
template <class Lower>
Rows random_rows(CsrIndex n, int seed, const Lower &lower) {
  Rows rows(n);
  for (CsrIndex i = 0; i < n; ++i) {
    const auto add = [&](CsrIndex j) { rows[i][j] = Real(0.1 * (Noise(i + seed, j) - 0.5)); };
    for (int k = 0; CsrIndex(rows[i].size()) < std::min<CsrIndex>(lower(i), i); ++k)
      add(CsrIndex(Noise(i, k + seed) * double(i)));
    for (int k = 0; k < i % 7; ++k) add(i + CsrIndex(Noise(k + seed, i) * double(n - i)));
    rows[i][i] = Real(1 + Noise(i, seed));
  }
  return rows;
}

Rows short_rows(CsrIndex n, int seed) {
  return random_rows(n, seed, [](CsrIndex i) { return i % 9; });
}

// The last rows have 2^k - 2 to 2^k + 1 entries in L, which puts some on each side of every bin's boundary.
Rows rows_of_every_bin() {
  return random_rows(1200, 5, [](CsrIndex i) { return i < 1160 ? i % 5 : (2 << (i - 1160) / 4) - 2 + i % 4; });
}

// The new value of every entry that A - LU reaches.
Rows swept(const Rows &matrix, const Rows &factors) {
  Rows sums = matrix;
  for (CsrIndex i = 0; i < CsrIndex(sums.size()); ++i) {
    for (auto l = factors[i].begin(); l->first < i; ++l)
      for (auto u = factors[l->first].upper_bound(l->first); u != factors[l->first].end(); ++u)
        sums[i].try_emplace(u->first, 0).first->second -= l->second * u->second;
    for (auto l = sums[i].begin(); l->first < i; ++l)
      l->second = l->second * reciprocal(factors[l->first].at(l->first));
  }
  return sums;
}

Rows on_pattern(const Rows &values, Rows pattern) {
  for (std::size_t i = 0; i < pattern.size(); ++i)
    for (auto &[j, entry] : pattern[i]) entry = values[i].count(j) ? values[i].at(j) : Scalar(0);
  return pattern;
}

FillRestrictions unrestricted(const OwnedSplit &matrix, const Executor &where = exec) {
  return restrict_fill(where, order_points(where, matrix.view(), 1, matrix.view().rows, Stages::Natural));
}

OwnedSplit candidates(const Rows &matrix, const Rows &factors, Tally budget, const Executor &where = exec) {
  const OwnedSplit a = stored(matrix, where);
  return find_candidates(where, a.view(), stored(factors, where).view(), unrestricted(a, where), budget);
}

OwnedSplit best_of(const OwnedSplit &factors, Tally budget) {
  return filtered(exec, factors.view(), Ranking(exec, factors.view()).cutoffs_for(budget));
}

TEST(Candidates, AreTheWholeResidualInEveryBin) {
  const Rows matrix = short_rows(1200, 1), factors = rows_of_every_bin();
  expect_same(rows_of(candidates(matrix, factors, kNoLimit)), swept(matrix, factors));
}

TEST(Candidates, HoldTheBestEntriesAndFewMore) {
  // No sample represents the few long rows, so the cutoff has to be searched for.
  const Rows matrix = short_rows(1200, 1), factors = rows_of_every_bin();
  for (const Tally budget : {Tally{{0, 1200}}, Tally{{3000, 4000}}, Tally{{12000, 1500}}}) {
    const OwnedSplit found = candidates(matrix, factors, budget);
    for (const Side side : {kLower, kUpper})
      EXPECT_LE(count_entries(exec, found.view()).of[side], 1.5 * double(budget.of[side]) + 1024);
    expect_same(rows_of(best_of(found, budget)), rows_of(best_of(stored(swept(matrix, factors)), budget)));
    expect_same(rows_of(found), rows_of(candidates(matrix, factors, budget, Executor::host())));
  }
}

TEST(Candidates, ADenseRowUpdatesOldEntriesButAddsNone) {
  Rows arrow(2000);
  for (CsrIndex i = 0; i < 2000; ++i) {
    arrow[i][0] = arrow[0][i] = Real(0.1 + 0.1 * Noise(i, 0));
    arrow[i][i] = 2;
  }
  Rows factors = arrow;
  factors[5][9] = 1;
  expect_same(rows_of(candidates(arrow, factors, kNoLimit)), on_pattern(swept(arrow, factors), factors));
}

TEST(Candidates, StayOutOfOtherDomainsOfTheirStage) {
  const Rows matrix{{{0, 1}, {1, 1}, {2, 1}}, {{0, 1}, {1, 3}}, {{0, 1}, {2, 3}}};
  const FillRestrictions restrictions{
      {exec, std::vector<FillRestriction>{{{0, 1}, {0, 1}}, {{1, 3}, {1, 2}}, {{1, 3}, {2, 3}}}},
      {exec, std::vector<Index>{0, 1, 2}}};
  const OwnedSplit a = stored(matrix);
  expect_same(rows_of(find_candidates(exec, a.view(), a.view(), restrictions, kNoLimit)),
              {{{0, 1}, {1, 1}, {2, 1}}, {{0, 1}, {1, 2}}, {{0, 1}, {2, 2}}});
  const OwnedSplit exact = stored({{{0, 1}, {1, 1}, {2, 1}}, {{0, 1}, {1, 2}}, {{0, 1}, {2, 2}}});
  EXPECT_NEAR(relative_residual(exec, a.view(), exact.view(), restrictions), std::sqrt(2.0 / 23), kRounding);
}

TEST(Selection, AgreesWithASort) {
  for (const Count n : {1, 4096, 4097, 100000, 10000000})
    for (const double distinct : {1.0, 3.0, 1e18}) {
      if (n > 100000 && distinct == 1) continue;
      std::vector<Key> keys(n);
      for (Count k = 0; k < n; ++k) keys[k] = Key(Noise(k, n) * distinct);
      const Buffer<Key> unsorted(exec, keys);
      exec.synchronize();
      std::sort(keys.rbegin(), keys.rend());
      for (const Count rank : {Count(0), n / 3, n / 2, n - 1})
        EXPECT_EQ(select_by_rank(exec, unsorted.data(), n, rank), keys[rank]) << rank << " of " << n;
    }
}

TEST(Filter, KeepsTheLargestEntriesAndTheDiagonal) {
  const Rows factors{{{0, 1e-9}, {1, 2}, {2, -3}}, {{0, -5}, {1, 0}, {2, 0}}, {{0, 1}, {1, 4}, {2, 1}}};
  expect_same(rows_of(best_of(stored(factors), {{2, 4}})), {{{0, 1e-9}, {2, -3}}, {{0, -5}, {1, 0}}, {{1, 4}, {2, 1}}});
  EXPECT_EQ(best_of(stored(factors), kNoLimit).column.size(), 8) << "only the zero goes";
}

TEST(Filter, MeetsTheBudgetWhenAllValuesTie) {
  for (const CsrIndex lower : {1, 5, 40, 100}) {
    Rows factors = random_rows(2000, 3, [=](CsrIndex) { return lower; });
    for (auto &row : factors)
      for (auto &entry : row) entry.second = 1;
    const Tally kept = count_entries(exec, best_of(stored(factors), {{777, 3333}}).view());
    EXPECT_EQ(kept.of[kLower], 777);
    EXPECT_EQ(kept.of[kUpper], 3333);
  }
}

TEST(Sweep, UsesOnlyOldValues) {
  for (const Rows &factors : {short_rows(1200, 2), rows_of_every_bin()}) {
    const Rows matrix = short_rows(1200, 1);
    OwnedSplit result = stored(factors);
    EXPECT_GT(iterate_fixed_point(exec, stored(matrix).view(), result), 0.1);
    expect_same(rows_of(result), on_pattern(swept(matrix, factors), factors));
  }
}

TEST(Elimination, GivesTheFixedPointOfTheSweeps) {
  const Rows matrix = short_rows(1200, 1);
  OwnedSplit factors = stored(rows_of_every_bin());
  eliminate_exactly(exec, stored(matrix).view(), factors, nullptr);
  const Rows result = rows_of(factors);
  expect_same(result, on_pattern(swept(matrix, result), result));
  EXPECT_FALSE(first_failed_row(exec, factors.view()));
}

TEST(Elimination, FillsInADiagonalOrFails) {
  const OwnedSplit matrix = stored({{{0, 1}, {1, 1}}, {{0, 1}, {1, 0}}});
  OwnedSplit factors = initial_factors(exec, matrix.view());
  EXPECT_EQ(first_failed_row(exec, factors.view()), 1);
  eliminate_exactly(exec, matrix.view(), factors, nullptr);
  expect_same(rows_of(factors), {{{0, 1}, {1, 1}}, {{0, 1}, {1, -1}}});
}

} // namespace
} // namespace slant::test
