// Sparse matrices of dense, rectangular blocks.
#pragma once

#include "core/buffer.hpp"
#include "sparse/csr.hpp"

#include <memory>

namespace slant {

// The values lie row after row, as those of the same matrix in plain CSR do, so the two forms can share them.
struct BlockCsr {
  // Where the entries of one block are among the values.
  struct Block {
    Count first, stride;

    SLANT_HD Count operator()(int r, int c) const { return first + r * stride + c; }
  };

  Csr pattern; // an entry for each block
  int height, width;
  const Scalar *value;

  // Block k, which belongs to this row of the pattern.
  SLANT_HD Block block(Span row, CsrIndex k) const {
    return {(Count(row.begin) * height + (k - row.begin)) * width, Count(row.size()) * width};
  }
  SLANT_HD Count rows() const { return Count(pattern.rows) * height; }
  Count entries() const { return pattern.entries * height * width; }
};

inline BlockCsr as_blocks(const Csr &matrix) { return {matrix, 1, 1, matrix.value}; }
// For blocks of one entry.
inline Csr as_plain(const BlockCsr &matrix) { return matrix.pattern.with_values(matrix.value); }

// It waits, unless those are all its rows.
Csr first_rows(const Executor &exec, Csr matrix, Index rows);
BlockCsr first_rows(const Executor &exec, BlockCsr matrix, Index rows);

struct Pattern {
  Index cols = 0;
  Buffer<CsrIndex> row_start;
  Buffer<Index> column;

  Csr view() const {
    return {Index(row_start.size() - 1), cols, column.size(), row_start.data(), column.data(), nullptr};
  }
  Count bytes() const { return row_start.bytes() + column.bytes(); }
};

// Matrices that differ only in their values or their blocks share a pattern.
using SharedPattern = std::shared_ptr<const Pattern>;
inline SharedPattern shared(Pattern pattern) { return std::make_shared<const Pattern>(std::move(pattern)); }

// Turns the length of each row, followed by one spare element, into a pattern whose columns are not yet set.
Pattern pattern_with_lengths(const Executor &exec, Buffer<CsrIndex> lengths, Index cols);

// Throws an error that states the size, unless CsrIndex can number so many entries.
void check_entries(Count entries);

struct OwnedBlockCsr {
  SharedPattern pattern;
  int height = 1, width = 1;
  Buffer<Scalar> value;

  OwnedBlockCsr() = default;
  // The values are not yet set.
  OwnedBlockCsr(const Executor &exec, SharedPattern blocks, int block_height = 1, int block_width = 1);

  BlockCsr view() const { return {pattern->view(), height, width, value.data()}; }
  Count bytes() const { return pattern ? pattern->bytes() + value.bytes() : 0; }
};

OwnedBlockCsr ones_on(const Executor &exec, SharedPattern pattern);

// One matrix in both forms. It borrows the arrays of the form that it is given, and owns what the other adds.
class BothForms {
public:
  // Blocks that lack entries are filled up with zeros, in a copy.
  BothForms(const Executor &exec, const Csr &matrix, int block);
  BothForms(const Executor &exec, const BlockCsr &matrix);

  const Csr &plain() const { return plain_; }
  const BlockCsr &blocks() const { return blocks_; }

private:
  Csr plain_;
  BlockCsr blocks_;
  Pattern added_;
  Buffer<Scalar> filled_;
};

OwnedBlockCsr transposed(const Executor &exec, const BlockCsr &matrix, bool conjugates = false);

} // namespace slant
