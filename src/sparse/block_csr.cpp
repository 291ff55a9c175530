#include "sparse/block_csr.hpp"

#include "core/error.hpp"
#include "sparse/graph.hpp"
#include "sparse/rows.hpp"
#include "sparse/transpose.hpp"

#include <limits>

namespace slant {
namespace {

bool has_full_blocks(const Executor &exec, const Csr &matrix, int block) {
  auto flag = Buffer<int>::zeros(exec, 1);
  int *const has_gap = flag.data();
  for_each_row(
      exec, matrix, SLANT_LAMBDA(Count i, Team team) {
        const Span row = matrix.row(i), first = matrix.row(Index(i) / block * block);
        if (row.size() != first.size() || row.size() % block != 0) return void(*has_gap = 1);
        // Columns ascend, so the two ends of a block settle it.
        team.share(Span{0, row.size() / block}, [&](CsrIndex k) {
          const Index *const own = matrix.column + row.begin + k * block;
          const Index left = matrix.column[first.begin + k * block];
          if (left % block != 0 || own[0] != left || own[block - 1] != left + block - 1) *has_gap = 1;
        });
      });
  return fetch(exec, has_gap) == 0;
}

Pattern pattern_of_full_blocks(const Executor &exec, const Csr &matrix, int block) {
  Pattern pattern{matrix.cols / block, {}, {exec, matrix.entries / block / block}};
  pattern.row_start = tabulate<CsrIndex>(
      exec, matrix.rows / block + 1, SLANT_LAMBDA(Count i) { return matrix.row_start[i * block] / (block * block); });
  const Csr blocks = pattern.view();
  Index *const column = pattern.column.data();
  for_each_row(
      exec, blocks, SLANT_LAMBDA(Count i, Team team) {
        const Span row = blocks.row(i);
        const Index *const plain = matrix.column + matrix.row_start[i * block];
        team.share(row, [&](CsrIndex k) { column[k] = plain[(k - row.begin) * block] / block; });
      });
  return pattern;
}

Buffer<Scalar> filled_values(const Executor &exec, const Csr &matrix, const BlockCsr &blocks) {
  check_entries(blocks.entries());
  auto values = Buffer<Scalar>::zeros(exec, blocks.entries());
  Scalar *const value = values.data();
  const int b = blocks.height;
  for_each_row(
      exec, matrix, SLANT_LAMBDA(Count i, Team team) {
        const Span row = blocks.pattern.row(i / b);
        team.share(matrix.row(i), [&](CsrIndex k) {
          const Index j = matrix.column[k];
          value[blocks.block(row, lower_bound(blocks.pattern.column, row, j / b))(int(i % b), j % b)] = matrix.value[k];
        });
      });
  return values;
}

Pattern plain_pattern(const Executor &exec, const BlockCsr &matrix) {
  Pattern plain{matrix.pattern.cols * matrix.width, {exec, matrix.rows() + 1}, {exec, matrix.entries()}};
  CsrIndex *const start = plain.row_start.data();
  Index *const column = plain.column.data();
  exec.zero(start, sizeof(CsrIndex));
  for_each_row(
      exec, plain.view(), SLANT_LAMBDA(Count i, Team team) {
        const Span row = matrix.pattern.row(Index(i) / matrix.height);
        const auto first = CsrIndex(matrix.block(row, row.begin)(Index(i) % matrix.height, 0));
        const CsrIndex length = row.size() * matrix.width;
        if (team.lane == 0) start[i + 1] = first + length;
        team.share(Span{0, length}, [&](CsrIndex k) {
          column[first + k] =
              Index(matrix.pattern.column[row.begin + k / matrix.width] * matrix.width + k % matrix.width);
        });
      });
  return plain;
}

} // namespace

Pattern pattern_with_lengths(const Executor &exec, Buffer<CsrIndex> lengths, Index cols) {
  const CsrIndex entries = exec.exclusive_scan(lengths.data(), lengths.size() - 1);
  return {cols, std::move(lengths), {exec, entries}};
}

void check_entries(Count entries) {
  if (entries > Count(std::numeric_limits<CsrIndex>::max()))
    throw Error(Error::Cause::TooLarge, "a matrix of " + std::to_string(entries) +
                                            " entries on one rank needs a PETSc with 64-bit indices, or more ranks");
}

OwnedBlockCsr::OwnedBlockCsr(const Executor &exec, SharedPattern blocks, int block_height, int block_width)
    : pattern(std::move(blocks)), height(block_height), width(block_width) {
  check_entries(view().entries());
  value = {exec, view().entries()};
}

BothForms::BothForms(const Executor &exec, const Csr &matrix, int block) : plain_(matrix), blocks_(as_blocks(matrix)) {
  if (block == 1) return;
  const bool is_full = has_full_blocks(exec, matrix, block);
  if (is_full) {
    added_ = pattern_of_full_blocks(exec, matrix, block);
  } else {
    OwnedCsr graph = block_graph(exec, matrix, block);
    added_ = {matrix.cols / block, std::move(graph.row_start), std::move(graph.column)};
  }
  blocks_ = {added_.view(), block, block, matrix.value};
  if (is_full) return;
  filled_ = filled_values(exec, matrix, blocks_);
  blocks_.value = filled_.data();
}

BothForms::BothForms(const Executor &exec, const BlockCsr &matrix)
    : plain_(matrix.pattern.with_values(matrix.value)), blocks_(matrix) {
  if (matrix.height == 1 && matrix.width == 1) return;
  added_ = plain_pattern(exec, matrix);
  plain_ = added_.view().with_values(matrix.value);
}

OwnedBlockCsr transposed(const Executor &exec, const BlockCsr &matrix, bool conjugates) {
  const Transpose transpose(exec, matrix.pattern);
  const Csr turned = transpose.pattern();
  const CsrIndex *const origin = transpose.origin();
  OwnedBlockCsr result(
      exec,
      shared({turned.cols, {exec, turned.row_start, Count(turned.rows) + 1}, {exec, turned.column, turned.entries}}),
      matrix.width, matrix.height);
  const BlockCsr flipped = result.view();
  Scalar *const value = result.value.data();
  const bool is_plain = matrix.height == 1 && matrix.width == 1;
  for_each_row(
      exec, flipped.pattern, SLANT_LAMBDA(Count j, Team team) {
        const Span row = flipped.pattern.row(j);
        team.share(row, [&](CsrIndex k) {
          const auto from = is_plain ? BlockCsr::Block{origin[k], 0}
                                     : matrix.block(matrix.pattern.row(flipped.pattern.column[k]), origin[k]);
          const auto to = flipped.block(row, k);
          for (int r = 0; r < matrix.height; ++r)
            for (int c = 0; c < matrix.width; ++c)
              value[to(c, r)] = conjugates ? conjugate(matrix.value[from(r, c)]) : matrix.value[from(r, c)];
        });
      });
  return result;
}

} // namespace slant
