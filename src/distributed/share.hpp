// A rank's rows of a matrix, in the form that PETSc and the solvers have them. All that takes the ranks is collective.
#pragma once

#include "distributed/exchange.hpp"
#include "distributed/matrix.hpp"
#include "sparse/row_measures.hpp"
#include "sparse/transpose.hpp"

#include <optional>

namespace slant {

struct Share {
  Csr corner;
  const Entries *outside; // of the same rows, or of a restrictor's columns; none on one rank
};

RowMeasures measure_rows(const Executor &exec, const Ranks &ranks, const Share &matrix);
// Each rank names a size of blocks. Returns it if all with rows name the same, and those blocks are dense; else 1.
int confirm_blocks(const Executor &exec, Ranks &ranks, const Share &matrix, int block);

// The share in a matrix with blocks of one entry. It may borrow from that matrix.
class ShareOf {
public:
  ShareOf(const Executor &exec, const DistributedView &matrix) : corner_(exec, matrix) {
    if (matrix.rows.ghost_points > 0 || matrix.cols.ghost_points > 0) outside_ = outside_entries(exec, matrix);
  }

  Share view() const { return {corner_.view(), &outside_}; }
  Corner &corner() { return corner_; }

private:
  Corner corner_;
  Entries outside_;
};

// A square share as a bordered matrix, whose points have `block` rows. On one rank it borrows the corner.
class BorderedShare {
public:
  BorderedShare(const Executor &exec, Ranks &ranks, const Share &matrix, int block = 1);

  const Csr &view() const { return view_; }
  const Numbering &points() const { return whole_.points; }

private:
  Bordered whole_;
  Csr view_;
};

class TransposedShare {
public:
  TransposedShare(const Executor &exec, Ranks &ranks, const Share &matrix);

  Share view() const { return {pattern_.pattern().with_values(values_.data()), &outside_}; }

private:
  Transpose pattern_;
  Buffer<Scalar> values_;
  Entries outside_;
};

// Multiplies by op(share), which it borrows only as the settings allow. `ghosts` tells of the share itself.
class ShareOperator {
public:
  ShareOperator(const Executor &exec, Ranks &ranks, const Share &matrix, OperatorSettings settings,
                Exchange::Ghosts ghosts = Exchange::Ghosts::InColumns, Operation operation = Operation::Plain);

  // For the same pattern.
  void update(const Share &matrix);
  // The dots are this rank's share.
  void apply(const Product &product);
  // These send no message, and take no dots. The ghosts of x are zero, or are those of the last apply().
  void apply_without_ghosts(const Product &product) { corner_->apply(product); }
  void apply_with_old_ghosts(const Product &product);
  const Operator &corner() const { return *corner_; }
  Count bytes() const { return corner_->bytes() + (exchange_ ? exchange_->bytes() : 0); }

private:
  Executor exec_;
  Operation operation_;
  std::unique_ptr<Operator> corner_;
  std::optional<Exchange> exchange_; // none if no entry crosses ranks
};

} // namespace slant
