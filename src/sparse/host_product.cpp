#include "core/dispatch.hpp"
#include "sparse/product.hpp"

#include <algorithm>

namespace slant::gustavson {
namespace {

// Sums each row into blocks that are indexed by column. Only those of the pattern are cleared and read.
template <int Width, bool IsPlain = false>
void accumulate(const BlockCsr &left, const BlockCsr &right, OwnedBlockCsr &product) {
  const BlockCsr result = product.view();
  const int height = IsPlain ? 1 : left.height, depth = IsPlain ? 1 : left.width;
  std::vector<Scalar> sums(Count(right.pattern.cols) * height * Width, Scalar(0));
  const auto sum_at = [&](Index column, int r) { return sums.data() + (Count(column) * height + r) * Width; };
  for (Index i = 0; i < result.pattern.rows; ++i) {
    const Span row = result.pattern.row(i), left_row = left.pattern.row(i);
    if (row.size() == 0) continue;
    for (CsrIndex k = row.begin; k < row.end; ++k)
      std::fill_n(sum_at(result.pattern.column[k], 0), height * Width, Scalar(0));
    for (CsrIndex l = left_row.begin; l < left_row.end; ++l) {
      const Span right_row = right.pattern.row(left.pattern.column[l]);
      const auto a = IsPlain ? BlockCsr::Block{l, 0} : left.block(left_row, l);
      for (CsrIndex m = right_row.begin; m < right_row.end; ++m) {
        const auto b = IsPlain ? BlockCsr::Block{m, 0} : right.block(right_row, m);
        for (int r = 0; r < height; ++r) {
          Scalar *const sum = sum_at(right.pattern.column[m], r), line[Width];
          std::copy_n(sum, Width, line);
          for (int q = 0; q < depth; ++q)
            for (int c = 0; c < Width; ++c) line[c] += left.value[a(r, q)] * right.value[b(q, c)];
          std::copy_n(line, Width, sum);
        }
      }
    }
    for (CsrIndex k = row.begin; k < row.end; ++k)
      for (int r = 0; r < height; ++r)
        std::copy_n(sum_at(result.pattern.column[k], r), Width, product.value.data() + result.block(row, k)(r, 0));
  }
}

} // namespace

std::optional<Pattern> product_pattern(const Csr &left, const Csr &right, const ProductLimits &limits) {
  const Executor host = Executor::host();
  Buffer<CsrIndex> start(host, Count(left.rows) + 1);
  std::vector<Index> columns, last_row(right.cols, -1), found(Count(right.cols) + 1);
  columns.reserve(left.entries);
  start.data()[0] = 0;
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
    const Count entries = Count(columns.size()) + length;
    if (length > limits.row || entries > limits.entries) return std::nullopt;
    check_entries(entries);
    std::sort(found.begin(), found.begin() + length);
    columns.insert(columns.end(), found.begin(), found.begin() + length);
    start.data()[i + 1] = CsrIndex(entries);
  }
  return Pattern{right.cols, std::move(start), {host, columns}};
}

void multiply(const BlockCsr &left, const BlockCsr &right, OwnedBlockCsr &product) {
  if (left.height == 1 && left.width == 1 && right.width == 1) return accumulate<1, true>(left, right, product);
  with_block_size(right.width,
                  [&](auto width) { accumulate<std::max(decltype(width)::value, 1)>(left, right, product); });
}

} // namespace slant::gustavson
