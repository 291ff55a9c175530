// The entries on none of the stored diagonals: in blocks with one index each where those are well filled, and otherwise
// as CSR.
#pragma once

#include "mat/diagonal/format.hpp"
#include "mat/diagonal/lists.hpp"

namespace slant {

// Of blocks with one index each, where `fill` is the share of their slots that hold an entry.
double bytes_per_entry(int block, double fill);
// Whether such blocks beat one index for each entry.
bool blocks_pay(int block, double fill);

Count count_remainder(const Executor &exec, const ShortRows &matrix, const DiagonalListsView &lists);

class Remainder {
public:
  Remainder(const Executor &exec, const ShortRows &matrix, const DiagonalListsView &lists);

  void fill(const ShortRows &matrix, const DiagonalListsView &lists);

  RemainderView view() const;
  Count bytes() const { return block_row_.bytes() + start_.bytes() + block_column_.bytes() + values_.bytes(); }

private:
  Executor exec_;
  Index rows_, cols_;
  int block_ = 1;
  Buffer<Index> block_row_;
  Buffer<CsrIndex> start_;
  Buffer<Index> block_column_;
  Buffer<Scalar> values_;
};

} // namespace slant
