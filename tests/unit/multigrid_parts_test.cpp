// The sparse products, the aggregates and the dense inverse, against plain loops on dense arrays.
#include "pc/amg/aggregates.hpp"
#include "pc/amg/dense_inverse.hpp"
#include "sparse/product.hpp"
#include "support.hpp"

#include <functional>
#include <set>

namespace slant::test {
namespace {

using IsBlock = std::function<bool(Index, Index)>;
using EntryAt = std::function<Scalar(Index, Index)>;

struct DenseMatrix {
  Index rows, cols;
  std::vector<Scalar> values = std::vector<Scalar>(Count(rows) * cols, Scalar(0));

  Scalar &operator()(Index i, Index j) { return values[Count(i) * cols + j]; }
};

OwnedBlockCsr block_matrix(Index rows, Index cols, int height, int width, const IsBlock &is_block, const EntryAt &entry,
                           const Executor &where = exec) {
  std::vector<CsrIndex> start{0};
  std::vector<Index> column;
  std::vector<Scalar> value;
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < cols; ++j)
      if (is_block(i, j)) column.push_back(j);
    for (int r = 0; r < height; ++r)
      for (std::size_t k = start.back(); k < column.size(); ++k)
        for (int c = 0; c < width; ++c) value.push_back(entry(i * height + r, column[k] * width + c));
    start.push_back(CsrIndex(column.size()));
  }
  OwnedBlockCsr matrix(where, shared({cols, {where, start}, {where, column}}), height, width);
  matrix.value = {where, value};
  return matrix;
}

// Some rows are empty, and the last is full.
OwnedBlockCsr scattered(Index rows, Index cols, int height, int width, double density) {
  const auto is_block = [=](Index i, Index j) { return i == rows - 1 || (i % 7 != 3 && Noise(i, j + rows) < density); };
  return block_matrix(rows, cols, height, width, is_block, [](Index i, Index j) { return Real(Noise(j, i) - 0.5); });
}

// Through the plain form, whose columns must ascend.
DenseMatrix dense_copy(const BlockCsr &matrix) {
  const BothForms forms(exec, matrix);
  const Csr plain = forms.plain();
  const auto start = Buffer<CsrIndex>(exec, plain.row_start, plain.rows + 1).to_host();
  const auto column = Buffer<Index>(exec, plain.column, plain.entries).to_host();
  const auto value = Buffer<Scalar>(exec, plain.value, plain.entries).to_host();
  DenseMatrix dense{plain.rows, plain.cols};
  for (Index i = 0; i < plain.rows; ++i)
    for (CsrIndex k = start[i]; k < start[i + 1]; ++k) {
      if (k > start[i] && column[k] <= column[k - 1]) ADD_FAILURE() << "row " << i << " is not sorted";
      dense(i, column[k]) = value[k];
    }
  return dense;
}

void expect_product(const OwnedBlockCsr &product, DenseMatrix left, DenseMatrix right) {
  DenseMatrix found = dense_copy(product.view());
  Count entries = 0;
  for (Index i = 0; i < left.rows; ++i)
    for (Index j = 0; j < right.cols; ++j) {
      Scalar sum = 0;
      for (Index k = 0; k < left.cols; ++k) sum += left(i, k) * right(k, j);
      entries += !is_zero(sum);
      ASSERT_LT(magnitude(found(i, j) - sum), kRounding) << "entry " << i << ", " << j;
    }
  EXPECT_EQ(product.view().entries(), entries);
}

TEST(SparseProduct, BothMethodsMatchTheDenseProduct) {
  struct Shape {
    Index rows, inner, cols;
    int height, depth, width;
    double density;
  };
  for (const Shape s : {Shape{1, 1, 1, 1, 1, 1, 1},
                        {5000, 12, 9, 1, 1, 1, 0.2},
                        {40, 700, 90, 1, 1, 1, 0.01},
                        {20, 400, 30, 1, 1, 1, 0.6},
                        {30, 30, 11, 3, 3, 6, 0.2},
                        {11, 30, 11, 6, 3, 6, 0.3},
                        {9, 9, 9, 8, 8, 8, 0.3},
                        {30, 30, 8, 1, 1, 2, 0.2}}) {
    SCOPED_TRACE(testing::Message() << s.rows << " x " << s.inner << " x " << s.cols);
    const OwnedBlockCsr left = scattered(s.rows, s.inner, s.height, s.depth, s.density);
    const OwnedBlockCsr right = scattered(s.inner, s.cols, s.depth, s.width, s.density);
    const Csr a = left.pattern->view(), b = right.pattern->view();
    expect_product(product_on(exec, shared(*product_pattern(exec, a, b)), left.view(), right.view()),
                   dense_copy(left.view()), dense_copy(right.view()));
    OwnedBlockCsr merged(exec, shared(*merging::product_pattern(exec, a, b, {})), s.height, s.width);
    merging::multiply(exec, left.view(), right.view(), merged);
    expect_product(merged, dense_copy(left.view()), dense_copy(right.view()));
  }
}

TEST(SparseProduct, KeepsToItsLimits) {
  const OwnedBlockCsr arrow = block_matrix(
      50, 50, 1, 1, [](Index i, Index j) { return i == j || i == 0; }, [](Index, Index) { return 1; });
  const Csr a = arrow.pattern->view();
  for (const auto method : {product_pattern, merging::product_pattern}) {
    EXPECT_EQ(method(exec, a, a, {50, 50, 99}).value().column.size(), 99);
    EXPECT_EQ(method(exec, a, a, {49, 1, 99}).value().column.size(), 49);
    EXPECT_FALSE(method(exec, a, a, {50, 49, 99}));
    EXPECT_FALSE(method(exec, a, a, {50, 50, 98}));
  }
}

TEST(SparseProduct, StatesASizeThatItCannotIndex) {
  if (sizeof(CsrIndex) == 8) GTEST_SKIP();
  try {
    check_entries(Count(3) << 30);
    ADD_FAILURE();
  } catch (const std::exception &error) {
    EXPECT_NE(std::string(error.what()).find("3221225472 entries"), std::string::npos);
  }
}

TEST(BlockCsr, TransposesRectangularBlocks) {
  const OwnedBlockCsr matrix = scattered(23, 14, 3, 5, 0.3);
  DenseMatrix before = dense_copy(matrix.view()), after = dense_copy(transposed(exec, matrix.view()).view());
  for (Index i = 0; i < before.rows; ++i)
    for (Index j = 0; j < before.cols; ++j) ASSERT_TRUE(before(i, j) == after(j, i));
}

TEST(BlockCsr, SharesFullBlocksAndFillsUpOthers) {
  const OwnedBlockCsr full = scattered(20, 20, 3, 3, 0.3), gappy = scattered(60, 60, 1, 1, 0.1);
  for (const OwnedBlockCsr *matrix : {&full, &gappy}) {
    const BothForms given(exec, matrix->view()), found(exec, given.plain(), 3);
    EXPECT_EQ(found.blocks().value == matrix->value.data(), matrix == &full);
    EXPECT_TRUE(dense_copy(found.blocks()).values == dense_copy(matrix->view()).values);
  }
}

constexpr Index kSide = 30;

// Five points, with links along the first axis that are `weak` times those along the second. The first line of points
// has identity rows.
OwnedBlockCsr layered_grid(Real weak, const Executor &where) {
  const auto is_entry = [](Index i, Index j) {
    return i == j || (i >= kSide && std::abs(i % kSide - j % kSide) + std::abs(i / kSide - j / kSide) == 1);
  };
  const auto entry = [=](Index i, Index j) { return i == j ? 2 + 2 * weak : std::abs(i - j) == 1 ? -weak : -1; };
  return block_matrix(kSide * kSide, kSide * kSide, 1, 1, is_entry, entry, where);
}

class OneRank final : public Ranks {
  int own() const override { return 0; }
  int count() const override { return 1; }
  std::vector<Count> gather(Count number) override { return {number}; }
  std::unique_ptr<Channel> channel(const Executor &, const std::vector<Parcel> &) override { return nullptr; }
  void add_up(double *, int) override {}
};

std::vector<Index> aggregates_of(Real weak, const Executor &where) {
  const OwnedBlockCsr matrix = layered_grid(weak, where);
  OneRank ranks;
  const Halo halo(where, ranks, {0, kSide * kSide});
  const amg::OwnedLinks links(where, matrix.view(), halo, 1);
  const amg::Aggregates aggregates = amg::aggregate({where, ranks, {}, {}}, links.view(), halo, 1, false);
  const Pattern &pattern = *aggregates.pattern;
  const auto start = pattern.row_start.to_host();
  EXPECT_EQ(start[kSide], 0) << "identity rows join no aggregate";
  EXPECT_EQ(start.back(), kSide * (kSide - 1)) << "all others join one";
  return pattern.column.to_host();
}

TEST(Aggregates, FollowTheStrongLinks) {
  for (const Real weak : {0.29, 0.31}) {
    const std::vector<Index> aggregate = aggregates_of(weak, exec);
    EXPECT_EQ(aggregate, aggregates_of(weak, Executor::host()));
    std::set<std::pair<Index, Index>> with_lines;
    for (std::size_t k = 0; k < aggregate.size(); ++k) with_lines.emplace(aggregate[k], Index(k) % kSide);
    const std::size_t count = std::set(aggregate.begin(), aggregate.end()).size();
    EXPECT_EQ(with_lines.size() == count, weak < 0.3) << "whether each lies in one line";
    EXPECT_LE(3 * count, aggregate.size() + 2 * kSide) << "roots are three links apart";
  }
}

// The mean error in op(A) x = b, for a b in the range of op(A).
Real residual_of_inverse(Index n, const EntryAt &entry, Operation operation) {
  const OwnedBlockCsr matrix = block_matrix(
      n, n, 1, 1, [&](Index i, Index j) { return !is_zero(entry(i, j)); }, entry);
  const auto times = [&](const std::vector<Scalar> &x) {
    std::vector<Scalar> y(n, Scalar(0));
    for (Index i = 0; i < n; ++i)
      for (Index j = 0; j < n; ++j) y[i] += (operation == Operation::Plain ? entry(i, j) : entry(j, i)) * x[j];
    return y;
  };
  std::vector<Scalar> b(n);
  for (Index i = 0; i < n; ++i) b[i] = Real(Noise(i, 1));
  b = times(b);
  Buffer<Scalar> x(exec, n);
  amg::DenseInverse(exec, BothForms(exec, matrix.view()).plain())
      .apply(operation, Buffer<Scalar>(exec, b).data(), x.data());
  const std::vector<Scalar> found = times(x.to_host());
  Real sum = 0;
  for (Index i = 0; i < n; ++i) sum += magnitude(found[i] - b[i]);
  return sum / Real(n);
}

TEST(DenseInverse, SolvesConsistentSystemsOfAnyRank) {
  const EntryAt without_diagonal = [](Index i, Index j) { return Real(i == j ? 0 : Noise(i, j) - 0.5); };
  const EntryAt two_rings = [](Index i, Index j) {
    const Index apart = i / 35 == j / 35 ? std::abs(i - j) : 2;
    return Real(i >= 70 ? 0 : apart == 0 ? 2 : apart == 1 || apart == 34 ? -1 : 0);
  };
  for (const Operation operation : {Operation::Plain, Operation::Transposed}) {
    EXPECT_LT(residual_of_inverse(2, without_diagonal, operation), kRounding);
    EXPECT_LT(residual_of_inverse(70, without_diagonal, operation), 100 * kRounding);
    EXPECT_LT(residual_of_inverse(72, two_rings, operation), kRounding);
  }
}

} // namespace
} // namespace slant::test
