// Matrices and patterns that are derived from another. A graph is a square Csr without values.
#pragma once

#include "core/buffer.hpp"
#include "sparse/csr.hpp"

namespace slant {

// A square matrix, or graph, that owns its arrays.
struct OwnedCsr {
  Buffer<CsrIndex> row_start;
  Buffer<Index> column;
  Buffer<Scalar> value;

  Csr view() const {
    const auto rows = Index(row_start.size() - 1);
    return {rows, rows, column.size(), row_start.data(), column.data(), value.data()};
  }
  Count bytes() const { return row_start.bytes() + column.bytes() + value.bytes(); }
};

// Local columns from a PETSc with 64-bit indices.
Buffer<Index> narrowed(const Executor &exec, const std::int64_t *columns, Count count);

// Links two points, each of `block` consecutive rows, if their block holds an entry.
OwnedCsr block_graph(const Executor &exec, const Csr &matrix, int block);

// Links two different groups, both ways, if an edge joins them in either direction. With `within`, an edge counts only
// if both its ends have the same value there.
OwnedCsr quotient_graph(const Executor &exec, const Csr &graph, const Index *group, Index groups,
                        const Index *within = nullptr);

struct Rearranged {
  OwnedCsr pattern;
  Buffer<CsrIndex> origin; // of each entry, in the given matrix
};

// The pattern of `rows` rows whose entries have these keys, row << bits_below(rows) | column. Origins are into `keys`.
Rearranged sorted_by_coordinates(const Executor &exec, Buffer<std::uint64_t> keys, Index rows);

// Row and column i become number position[i]. Missing diagonal entries are added, with origins past the matrix's end.
Rearranged permuted_with_diagonal(const Executor &exec, const Csr &matrix, const Index *position);

} // namespace slant
