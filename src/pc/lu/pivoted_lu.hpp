// Sparse LU on the host, row by row, with threshold pivoting among the columns: Gilbert and Peierls, "Sparse partial
// pivoting in time proportional to arithmetic operations", SIAM J. Sci. Stat. Comput. 9(5), 1988. PETSc's own LU does
// not pivot.
#pragma once

#include "sparse/csr.hpp"

#include <optional>
#include <vector>

namespace slant::lu {

struct Cost {
  Count entries = 0, multiplications = 0;

  bool exceeds(const Cost &limit) const { return entries > limit.entries || multiplications > limit.multiplications; }
};

// Step k eliminates rows[k], and takes its pivot from columns[k] if that is large enough.
struct Order {
  std::vector<Index> rows, columns;
};

// The inverse of a permutation.
std::vector<Index> positions_in(const std::vector<Index> &order);

// Whether the factors would keep within the limit, if all pivots lay on the diagonal. The graph is symmetric.
bool may_fit(const Csr &graph, const std::vector<Index> &order, const Cost &limit);

class Factors {
public:
  // None if they exceed the limit. A pivot that is lost in rounding is replaced, so a singular matrix has factors too.
  static std::optional<Factors> of(const Csr &matrix, const Order &order, const Cost &limit);

  // b may be x.
  void solve(const Scalar *b, Scalar *x);
  Count entries() const { return Count(lower_.index.size() + upper_.index.size() + pivots_.size()); }

private:
  struct Rows {
    std::vector<Count> start{0};
    std::vector<Index> index;
    std::vector<Scalar> value;

    void append(Index at, Scalar entry) { index.push_back(at), value.push_back(entry); }
    void end_row() { start.push_back(Count(index.size())); }
    Scalar dot(Count row, const Scalar *x) const;
  };
  struct Pivot {
    Index row, column;
    Scalar inverse;
  };
  class Elimination;

  void equilibrate(const Csr &matrix);

  std::vector<Real> row_scales_, column_scales_;
  Rows lower_, upper_; // indexed by steps; by columns, and divided by the pivot
  std::vector<Pivot> pivots_;
  std::vector<Scalar> forward_;
};

} // namespace slant::lu
