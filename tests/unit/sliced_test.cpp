// The sliced format at the boundaries of its slices, windows and pages, in the shapes of both executors.
#include "sample.hpp"

#include "mat/sliced/sliced_operator.hpp"

#include <gmock/gmock.h>

namespace slant::test {
namespace {

using Columns = std::vector<Index>;
using testing::HasSubstr;

constexpr SliceShape kOneLane{kMostSteps, false}, kCoded{16, true}, kManyLanes{1, true};
constexpr bool kHasSingle = sizeof(SingleScalar) < sizeof(Scalar);

// Returns the description in the coded shape.
std::string expect_right_in_every_shape(const Sample &sample, int block = 1) {
  std::string contents;
  for (const SliceShape shape : {kOneLane, kManyLanes, kCoded}) {
    SlicedOperator matrix(exec, sample.view(), block, Precision::Full, shape);
    matrix.update(sample.view());
    contents = matrix.describe().contents;
    SCOPED_TRACE(std::to_string(sample.rows) + " rows, " + contents);
    expect_right_products(sample, matrix, Operation::Plain);
  }
  return contents;
}

Values product_of(Operator &matrix, const Sample &sample, const Values &x) {
  Buffer<Scalar> y(exec, sample.rows);
  matrix.apply({Buffer<Scalar>(exec, x).data(), nullptr, y.data()});
  return y.to_host();
}

// Rows of 0 to `longest` entries, in blocks that lack a share of their entries.
Sample ragged(Index block_rows, Index block_cols, int longest, int block = 1, double holes = 0) {
  return {block_rows * block, block_cols * block, 4, [=](Index i, Columns &row) {
            for (int k = 0; k < int(Noise(i / block, -1) * (longest + 1)); ++k)
              for (Index c = 0, first = Index(Noise(i / block, k) * block_cols) * block; c < block; ++c)
                if (Noise(i, first + c) >= holes) row.push_back(first + c);
          }};
}

TEST(Slices, EndAtAnyRowOfASliceOrWindow) {
  for (const Index edge : {1, kSliceLanes, 2 * kSliceLanes, kWindowRows, 2 * kWindowRows})
    for (const Index rows : {edge - 1, edge, edge + 1}) expect_right_in_every_shape(ragged(rows, 300, 9));
}

TEST(Slices, HoldRowsOfEveryLength) {
  const Sample triangle(1700, 1700, 4, [](Index i, Columns &row) {
    for (Index j = 0; j < i * 7 % 1700; ++j) row.push_back(j);
  });
  EXPECT_THAT(expect_right_in_every_shape(triangle), HasSubstr("long rows: 111622 entries")); // of 1633 to 1699 each
}

TEST(Slices, SortRowsAndSpareShortOnesThePaddingOfLongOnes) {
  const auto every = [](int period, int length) {
    return Sample(4096, 4096, 4, [=](Index i, Columns &row) {
      for (Index j = 0; j < (i % period ? 2 : length); ++j) row.push_back(j);
    });
  };
  EXPECT_THAT(expect_right_in_every_shape(every(2, 9)), HasSubstr("128 slice(s); 0% padding"));
  const Sample hubs = every(kWindowRows, 200);
  expect_right_in_every_shape(hubs);
  EXPECT_LT(Slices(exec, ShortRows(hubs.view()), kOneLane).slots(), hubs.view().entries * 5 / 4);
}

TEST(Slices, CodeColumnsExactlyWhenTheirPagesReach) {
  constexpr Index kPage = 1 << kPageBits;
  const auto in_clusters = [](int clusters, Index width, Index distance) {
    return Sample(kSliceLanes, clusters * distance + 5, 4, [=](Index i, Columns &row) {
      for (Index c = 0; c < clusters; ++c) row.push_back(5 + c * distance + (i % 2) * (width - 1));
    });
  };
  for (const Index distance : {kPage, kPage + 1, 10 * kPage}) {
    EXPECT_THAT(expect_right_in_every_shape(in_clusters(kSlicePages, kPage, distance)), HasSubstr("100% of columns"));
    EXPECT_THAT(expect_right_in_every_shape(in_clusters(kSlicePages + 1, 1, distance)), HasSubstr(" 0% of columns"));
  }
  EXPECT_THAT(expect_right_in_every_shape(in_clusters(kSlicePages, kPage + 1, 10 * kPage)),
              HasSubstr(" 0% of columns"));

  const Sample mixed(2 * kWindowRows, 200000, 4, [](Index i, Columns &row) {
    for (Index k = 0; k < 3; ++k) row.push_back(k + (i < kWindowRows ? i : Index(Noise(i, 0) * 199000)));
  });
  EXPECT_THAT(expect_right_in_every_shape(mixed), HasSubstr("50% of columns"));
}

TEST(Slices, HoldBlocksWithAndWithoutHoles) {
  for (int block = 2; block <= kLargestSlicedBlock; ++block)
    for (const double holes : {0.0, 0.1}) {
      const Sample sample = ragged(kWindowRows + 1, 90, 12, block, holes);
      EXPECT_THAT(expect_right_in_every_shape(sample, block), HasSubstr(std::to_string(block) + " blocks"));
      expect_right_dense_product(sample, *make_operator(exec, sample.view(), {Format::Sliced, block}));
    }
  const auto contents = [](const Sample &sample, int block) {
    return make_operator(exec, sample.view(), {Format::Sliced, block})->describe().contents;
  };
  EXPECT_THAT(contents(ragged(40, 40, 5, 6), 6), HasSubstr("3x3 blocks"));
  EXPECT_THAT(contents(ragged(40, 40, 5, 4, 0.6), 4), Not(HasSubstr("blocks")));
}

TEST(Slices, LetAnInfinityReachOnlyTheRowsThatReferToIt) {
  for (const int block : {1, 3}) {
    const Sample sample = ragged(300, 20, 6, block, 0.1);
    Values x = noise_vector(sample.cols, 1);
    x[0] = std::numeric_limits<Real>::infinity();
    const Values y = product_of(*make_operator(exec, sample.view(), {Format::Sliced, block}), sample, x),
                 expected = sample.times(Operation::Plain, x);
    for (Index i = 0; i < sample.rows; ++i) ASSERT_EQ(is_finite(y[i]), is_finite(expected[i])) << i;
  }
}

TEST(Slices, KeepRowSumsAndRangeInSinglePrecision) {
  if (!kHasSingle) GTEST_SKIP() << "all values are single";
  for (const int block : {1, 3})
    for (const double size : {1.0, 1e-42, 1e42}) {
      Sample sample = ragged(700, 700, 20, block);
      for (Scalar &value : sample.value) value = value * Real(size);
      sample.store();
      const auto matrix = make_operator(exec, sample.view(), {Format::Sliced, block, true, Precision::Single});
      const auto error_for = [&](const Values &x) {
        return distance(product_of(*matrix, sample, x), sample.times(Operation::Plain, x));
      };
      EXPECT_THAT(matrix->describe().contents, HasSubstr("single precision"));
      EXPECT_THAT(error_for(noise_vector(sample.cols, 1)), testing::AllOf(testing::Gt(1e-9), testing::Lt(1e-7)));
      EXPECT_LT(error_for(Values(sample.cols, Scalar(1))), 1e-14);

      sample.value.back() = Real(1e-70 * size);
      sample.store();
      matrix->update(sample.view());
      EXPECT_THAT(matrix->describe().contents, Not(HasSubstr("single precision")));
      EXPECT_LT(error_for(noise_vector(sample.cols, 1)), kRounding);
    }
}

TEST(Transposes, RepeatBitForBit) {
  const Sample sample = ragged(3000, 50, 9);
  const Buffer<Scalar> x(exec, noise_vector(sample.rows, 1));
  std::vector<Values> results;
  for (int run = 0; run < 2; ++run) {
    Buffer<Scalar> y(exec, sample.cols);
    make_operator(exec, Operation::Transposed, sample.view(), {})->apply({x.data(), nullptr, y.data()});
    results.push_back(y.to_host());
  }
  EXPECT_TRUE(results[0] == results[1]);
}

} // namespace
} // namespace slant::test
