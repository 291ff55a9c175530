// The search for candidates, fused with the residual.
//
// Row i of S = A - L U', where U' is U without its diagonal, is a sum of sorted lists: row i of A, and -l_ik times row
// k of U' for each entry of row i of L. Whether it is old or new, the entry (i, j) then becomes s_ij / u_jj in L and
// s_ij in U. A kernel passes the sums of a row to a RowSink, which keeps those that pass the cutoff, so S is never
// stored.
#pragma once

#include "core/team.hpp"
#include "pc/parilut/fill_restriction.hpp"
#include "pc/parilut/rank.hpp"
#include "pc/parilut/split.hpp"

namespace slant {

// The entries that a row keeps on each side.
struct Kept {
  Index lower, upper;
};

struct Search {
  Csr matrix;
  Split factors;
  const Scalar *inverse_pivot;
  const FillRestriction *restriction; // by domain
  const Index *domain;                // by row
  CsrIndex dense_length;
  Cutoffs cutoffs;

  enum class Job { CountKept, Write, Measure } job;
  Kept *kept;            // CountKept: the kept entries, by row
  const CsrIndex *start; // Write: those entries, from here into `column` and `value`
  Index *column;
  Scalar *value;
  Real *squares; // Measure: |A - LU|^2, by row

  // A row k of U this long would hand its entries to every row that refers to it, so it only updates old entries.
  SLANT_HD bool is_dense(CsrIndex k, Count i) const {
    return factors.upper(k).size() > std::max(dense_length, factors.row(i).size());
  }
};

class RowSink {
public:
  SLANT_HD RowSink(const Search &search, Count i)
      : s_(search), i_(i), restriction_(search.restriction[search.domain[i]]),
        next_(needs_order() ? search.start[i] : 0) {}

  // Only writing needs the columns to ascend, from lane to lane and from call to call.
  SLANT_HD bool needs_order() const { return s_.job == Search::Job::Write; }

  SLANT_HD Scalar value_of(CsrIndex j, Scalar sum) const { return j < i_ ? sum * s_.inverse_pivot[j] : sum; }
  SLANT_HD bool keeps(CsrIndex j, Scalar value) const {
    return restriction_.admits(j) && s_.cutoffs.keeps(key_of(i_, j, value));
  }

  // Each lane brings one sum, or none.
  SLANT_HD void add(Team team, bool has_sum, CsrIndex j, Scalar sum) {
    if (s_.job == Search::Job::Measure) return has_sum ? measure(j, sum) : void();
    const Scalar value = has_sum ? value_of(j, sum) : sum;
    const bool is_kept = has_sum && keeps(j, value);
    if (s_.job == Search::Job::CountKept) {
      kept_.lower += is_kept && j < i_;
      kept_.upper += is_kept && j >= i_;
    } else if (const CsrIndex k = team.claim(is_kept, next_); is_kept) {
      s_.column[k] = j;
      s_.value[k] = value;
    }
  }

  SLANT_HD void finish(Team team) const {
    if (s_.job == Search::Job::CountKept) {
      const Kept total{team.sum(kept_.lower), team.sum(kept_.upper)};
      if (team.lane == 0) s_.kept[i_] = total;
    } else if (s_.job == Search::Job::Measure) {
      const Real total = team.sum(squares_);
      if (team.lane == 0) s_.squares[i_] = total;
    }
  }

private:
  SLANT_HD void measure(CsrIndex j, Scalar sum) {
    const Split &f = s_.factors;
    if (const CsrIndex k = find(f.column, f.row(i_), j); k >= 0)
      sum -= j < i_ ? f.value[k] * f.value[f.diagonal[j]] : f.value[k];
    squares_ += squared_magnitude(sum);
  }

  const Search &s_;
  Count i_;
  FillRestriction restriction_;
  CsrIndex next_;
  Kept kept_{0, 0};
  Real squares_ = 0;
};

// Rows are binned by their lists. Those of bin b have at most kMostLists[b], and refer to no dense row.
inline constexpr int kMergeBins = 7;
inline constexpr int kMostLists[kMergeBins] = {4, 8, 16, 32, 64, 128, 512};

struct Rows {
  const CsrIndex *row;
  Count count;
};

namespace host {
void merge_rows(const Search &search, Rows rows, int bin);
}
namespace device {
void merge_rows(const Search &search, Rows rows, int bin);
}

// For any rows, by sorting all their terms. It is slow, but spreads even one row over the device.
void sort_rows(const Executor &exec, const Search &search, Rows rows);

} // namespace slant
