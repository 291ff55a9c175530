// The unknowns of a saddle-point system, split into primal ones and constraints, and the blocks that this gives:
//
//   | K  G |   primal rows
//   | B  C |   constraints, whose diagonal is zero or has the other sign
//
// All of it is collective.
#pragma once

#include "distributed/share.hpp"

namespace slant::saddle {

enum class Part { Primal, Constraints };

// Ones for the constraints. Most of the diagonal has the given sign.
Buffer<Index> mark_constraints(const Executor &exec, const RowMeasures &rows, bool is_negative);

class Partition {
public:
  // It borrows the matrix.
  Partition(const Executor &exec, Ranks &ranks, const Share &matrix, const Buffer<Scalar> &diagonal,
            const Buffer<Index> &marks);

  // The own rows of a part.
  Buffer<Index> rows_of(Part part) const { return select_rows(part, whole_.points().owned()); }
  // K or G.
  Distributed primal_rows(Part columns) const;
  // Of C - weight B diag(K)^-1 G, for the own constraints.
  Buffer<Scalar> schur_diagonal(Real weight) const;
  // C - B diag(K)^-1 G
  Distributed schur_complement() const;

private:
  // Where a part's points, ghosts included, lie among themselves.
  struct Selection {
    Numbering points;
    Buffer<Index> number; // of every point; -1 for one of the other part
  };

  Buffer<Index> select_rows(Part part, Index among) const;
  Selection number(Part part, const Halo &halo) const;
  const Selection &selection(Part part) const { return selections_[int(part)]; }

  Executor exec_;
  Ranks &ranks_;
  BorderedShare whole_;
  Buffer<Index> marks_; // these two cover the ghosts
  Buffer<Scalar> diagonal_;
  std::array<Selection, 2> selections_;
};

} // namespace slant::saddle
