#include "core/dispatch.hpp"
#include "core/simd.hpp"
#include "sparse/product.hpp"

#include <algorithm>

namespace slant::gustavson {
namespace {

// sum += a B, for a row a and a block B whose rows lie `stride` apart.
template <int Width>
void add_line(int depth, const Scalar *a, const Scalar *b, Count stride, Scalar *sum) {
  constexpr int kInPacks = Width / kPackSize * kPackSize;
  for (int c = 0; c < kInPacks; c += kPackSize) {
    Pack pack = load_pack(sum + c);
    for (int q = 0; q < depth; ++q) pack += a[q] * load_pack(b + q * stride + c);
    store_pack(sum + c, pack);
  }
  if constexpr (kInPacks < Width) {
    Scalar rest[Width - kInPacks];
    std::copy(sum + kInPacks, sum + Width, rest);
    for (int q = 0; q < depth; ++q)
      for (int c = kInPacks; c < Width; ++c) rest[c - kInPacks] += a[q] * b[q * stride + c];
    std::copy_n(rest, Width - kInPacks, sum + kInPacks);
  }
}

// Sums each row into blocks that are indexed by column. Only those of the pattern are cleared and read.
// `Height` and `Depth` are the sides of a left block, or kAnyBlock.
template <int Height, int Depth, int Width>
void accumulate(const BlockCsr left, const BlockCsr right, OwnedBlockCsr &product) {
  const BlockCsr result = product.view();
  constexpr bool kIsPlain = Height == 1 && Depth == 1 && Width == 1;
  const int height = Height == kAnyBlock ? left.height : Height, depth = Depth == kAnyBlock ? left.width : Depth;
  std::vector<Scalar> sums(Count(right.pattern.cols) * height * Width, Scalar(0));
  const auto sum_at = [&](Index column, int r) { return sums.data() + (Count(column) * height + r) * Width; };
  for (Index i = 0; i < result.pattern.rows; ++i) {
    const Span row = result.pattern.row(i), left_row = left.pattern.row(i);
    if (row.size() == 0) continue;
    for (CsrIndex k = row.begin; k < row.end; ++k)
      std::fill_n(sum_at(result.pattern.column[k], 0), height * Width, Scalar(0));
    for (CsrIndex l = left_row.begin; l < left_row.end; ++l) {
      const Span right_row = right.pattern.row(left.pattern.column[l]);
      const auto a = kIsPlain ? BlockCsr::Block{l, 0} : left.block(left_row, l);
      for (CsrIndex m = right_row.begin; m < right_row.end; ++m) {
        const auto b = kIsPlain ? BlockCsr::Block{m, 0} : right.block(right_row, m);
        Scalar *const sum = sum_at(right.pattern.column[m], 0);
        for (int r = 0; r < height; ++r)
          add_line<Width>(depth, left.value + a(r, 0), right.value + b(0, 0), b.stride, sum + r * Width);
      }
    }
    for (CsrIndex k = row.begin; k < row.end; ++k)
      for (int r = 0; r < height; ++r)
        std::copy_n(sum_at(result.pattern.column[k], r), Width, product.value.data() + result.block(row, k)(r, 0));
  }
}

// Distinct columns that are few go straight to their places, by counting those before each. That takes no branch.
// `columns` must have room for kSortedTogether more.
constexpr int kSortedTogether = 8, kMostCounted = 128;
void sort_columns(Index *columns, CsrIndex length, Index *sorted) {
  using Several = Index __attribute__((vector_size(kSortedTogether * sizeof(Index))));
  if (length > kMostCounted) return std::sort(sorted, std::copy_n(columns, length, sorted));
  for (int first = 0; first < length; first += kSortedTogether) {
    Several own, before{};
    std::memcpy(&own, columns + first, sizeof(own));
    for (int k = 0; k < length; ++k) before -= own > columns[k];
    for (int k = 0; k < std::min<CsrIndex>(kSortedTogether, length - first); ++k) sorted[before[k]] = own[k];
  }
}

std::optional<Pattern> find_pattern(const Csr left, const Csr right, const ProductLimits limits) {
  const Executor host = Executor::host();
  Buffer<CsrIndex> start(host, Count(left.rows) + 1);
  Buffer<Index> columns(host, 2 * left.entries);
  std::vector<Index> last_row(right.cols, -1), found(Count(right.cols) + kSortedTogether);
  Count entries = start.data()[0] = 0;
  for (Index i = 0; i < left.rows; ++i) {
    const Span row = left.row(i).size() > limits.left_row ? Span{0, 0} : left.row(i);
    CsrIndex length = 0;
    for (CsrIndex l = row.begin; l < row.end; ++l) {
      const Span right_row = right.row(left.column[l]);
      for (CsrIndex m = right_row.begin; m < right_row.end; ++m) {
        const Index j = found[length] = right.column[m]; // a branch here would be hard to predict
        length += std::exchange(last_row[j], i) != i;
      }
    }
    if (length > limits.row || entries + length > limits.entries) return std::nullopt;
    if (entries + length > columns.size()) {
      Buffer<Index> larger(host, 2 * (entries + length));
      std::copy_n(columns.data(), entries, larger.data());
      columns = std::move(larger);
    }
    sort_columns(found.data(), length, columns.data() + entries);
    check_entries(entries += length);
    start.data()[i + 1] = CsrIndex(entries);
  }
  return Pattern{right.cols, std::move(start), {host, columns.data(), entries}};
}

} // namespace

std::optional<Pattern> product_pattern(const Csr &left, const Csr &right, const ProductLimits &limits) {
  std::optional<Pattern> pattern;
  run_vectorised([&] { pattern = find_pattern(left, right, limits); });
  return pattern;
}

// Points, four fields, and elasticity with its six modes have kernels of their own.
void multiply(const BlockCsr &left, const BlockCsr &right, OwnedBlockCsr &product) {
  const auto is = [&](int height, int depth, int width) {
    return left.height == height && left.width == depth && right.width == width;
  };
  if (is(1, 1, 1)) return accumulate<1, 1, 1>(left, right, product);
  if (is(4, 4, 4)) return run_vectorised([&] { accumulate<4, 4, 4>(left, right, product); });
  if (is(3, 3, 6)) return run_vectorised([&] { accumulate<3, 3, 6>(left, right, product); });
  if (is(6, 3, 6)) return run_vectorised([&] { accumulate<6, 3, 6>(left, right, product); });
  if (is(6, 6, 6)) return run_vectorised([&] { accumulate<6, 6, 6>(left, right, product); });
  with_block_size(right.width, [&](auto width) {
    accumulate<kAnyBlock, kAnyBlock, std::max(decltype(width)::value, 1)>(left, right, product);
  });
}

} // namespace slant::gustavson
