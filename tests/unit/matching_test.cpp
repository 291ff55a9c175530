// The matching of rows to columns, against a search of all permutations.
#include "pc/lu/matching.hpp"
#include "sample.hpp"

#include <numeric>

namespace slant::test {
namespace {

Csr on_host(const Sample &a) {
  return {a.rows, a.cols, Count(a.value.size()), a.start.data(), a.column.data(), a.value.data()};
}

Real product_of(const Csr &a, const std::vector<Index> &column_of) {
  Real product = 1;
  for (Index i = 0; i < a.rows; ++i) {
    const CsrIndex k = find(a.column, a.row(i), column_of[i]);
    product *= k < 0 ? 0 : magnitude(a.value[k]);
  }
  return product;
}

TEST(Matching, HasTheLargestProductOrIsStillAPermutation) {
  constexpr Index kRows = 6;
  int singular = 0;
  for (int seed = 0; seed < 200; ++seed) {
    const Sample sample(kRows, kRows, Real(0.2) * Real(seed % 3), [&](Index i, std::vector<Index> &row) {
      for (Index j = 0; j < kRows; ++j)
        if (Noise(seed, i * kRows + j) < 0.5) row.push_back(j);
    });
    const Csr a = on_host(sample);
    std::vector<Index> each(kRows);
    std::iota(each.begin(), each.end(), 0);
    Real best = 0;
    do best = std::max(best, product_of(a, each));
    while (std::next_permutation(each.begin(), each.end()));
    singular += best == 0;

    const std::vector<Index> found = lu::heaviest_matching(a, 1000), cut_short = lu::heaviest_matching(a, 5);
    for (const auto &columns : {found, cut_short})
      ASSERT_TRUE(std::is_permutation(columns.begin(), columns.end(), each.begin(), each.end())) << seed;
    EXPECT_NEAR(product_of(a, found), best, kRounding * best) << seed;
  }
  EXPECT_TRUE(singular > 10 && singular < 100) << singular;
}

} // namespace
} // namespace slant::test
