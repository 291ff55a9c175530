#include "sparse/block_csr.hpp"

#include "core/error.hpp"
#include "sparse/graph.hpp"
#include "sparse/rows.hpp"
#include "sparse/transpose.hpp"

#include <limits>

namespace slant {
namespace {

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

Csr first_rows(const Executor &exec, Csr matrix, Index rows) {
  if (rows < matrix.rows) matrix.entries = fetch(exec, matrix.row_start + rows);
  matrix.rows = rows;
  return matrix;
}

BlockCsr first_rows(const Executor &exec, BlockCsr matrix, Index rows) {
  matrix.pattern = first_rows(exec, matrix.pattern, rows);
  return matrix;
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

OwnedBlockCsr ones_on(const Executor &exec, SharedPattern pattern) {
  OwnedBlockCsr ones;
  ones.value = repeated(exec, pattern->column.size(), Scalar(1));
  ones.pattern = std::move(pattern);
  return ones;
}

BothForms::BothForms(const Executor &exec, const Csr &matrix, int block) : plain_(matrix), blocks_(as_blocks(matrix)) {
  if (block == 1) return;
  OwnedCsr graph = block_graph(exec, matrix, block);
  added_ = {matrix.cols / block, std::move(graph.row_start), std::move(graph.column)};
  blocks_ = {added_.view(), block, block, matrix.value};
  if (blocks_.entries() == matrix.entries) return;
  filled_ = filled_values(exec, matrix, blocks_);
  blocks_.value = filled_.data();
}

BothForms::BothForms(const Executor &exec, const BlockCsr &matrix) : plain_(as_plain(matrix)), blocks_(matrix) {
  if (matrix.height == 1 && matrix.width == 1) return;
  added_ = plain_pattern(exec, matrix);
  plain_ = added_.view().with_values(matrix.value);
}

OwnedBlockCsr transposed(const Executor &exec, const BlockCsr &matrix, bool conjugates) {
  const Transpose transpose(exec, matrix.pattern);
  const Csr turned = transpose.pattern();
  const CsrIndex *const origin = transpose.origin();
  const SharedPattern pattern =
      shared({turned.cols, {exec, turned.row_start, Count(turned.rows) + 1}, {exec, turned.column, turned.entries}});
  if (matrix.height == 1 && matrix.width == 1) {
    OwnedBlockCsr plain;
    plain.pattern = pattern;
    plain.value = transpose.values_of(as_plain(matrix), conjugates);
    return plain;
  }
  OwnedBlockCsr result(exec, pattern, matrix.width, matrix.height);
  const BlockCsr flipped = result.view();
  Scalar *const value = result.value.data();
  for_each_team(
      exec, turned.rows, team_size_for(turned.entries * flipped.width, turned.rows), SLANT_LAMBDA(Count j, Team team) {
        const Span row = turned.row(j);
        team.share(Span{0, row.size() * flipped.width}, [&](CsrIndex t) {
          const CsrIndex k = row.begin + t / flipped.width;
          const auto r = int(t % flipped.width);
          const auto from = matrix.block(matrix.pattern.row(turned.column[k]), origin[k]), to = flipped.block(row, k);
          for (int c = 0; c < matrix.width; ++c)
            value[to(c, r)] = conjugates ? conjugate(matrix.value[from(r, c)]) : matrix.value[from(r, c)];
        });
      });
  return result;
}

} // namespace slant
