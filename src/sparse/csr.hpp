// A view of one rank's CSR matrix, in host or device memory. Columns ascend within a row.
#pragma once

#include "core/types.hpp"

namespace slant {

struct Span {
  CsrIndex begin, end;

  SLANT_HD CsrIndex size() const { return end - begin; }
};

// The first position in span of which is_before() is false, or span.end. It must be false of all later ones.
template <class IsBefore>
SLANT_HD CsrIndex partition_point(Span span, const IsBefore &is_before) {
  while (span.begin < span.end) {
    const CsrIndex middle = span.begin + span.size() / 2;
    if (is_before(middle)) span.begin = middle + 1;
    else span.end = middle;
  }
  return span.begin;
}

// The first position in span whose value is at least `wanted`, or span.end.
template <class T, class Wanted>
SLANT_HD CsrIndex lower_bound(const T *sorted, Span span, Wanted wanted) {
  return partition_point(span, [&](CsrIndex k) { return sorted[k] < wanted; });
}

// The position of `wanted` in span, or -1. It looks `guess` entries into the span first.
template <class T>
SLANT_HD CsrIndex find(const T *sorted, Span span, Count wanted, CsrIndex guess = 0) {
  if (guess < span.size() && sorted[span.begin + guess] == wanted) return span.begin + guess;
  const CsrIndex k = lower_bound(sorted, span, wanted);
  return k < span.end && sorted[k] == wanted ? k : -1;
}

struct Csr {
  Index rows, cols;
  Count entries;
  const CsrIndex *row_start;
  const Index *column;
  const Scalar *value;

  SLANT_HD Span row(Count i) const { return {row_start[i], row_start[i + 1]}; }
  Csr with_values(const Scalar *others) const { return {rows, cols, entries, row_start, column, others}; }
};

// A matrix without its unusually long rows, so that one thread can afford to walk any row.
struct ShortRows : Csr {
  CsrIndex limit;

  explicit ShortRows(const Csr &csr) : Csr(csr), limit(CsrIndex(256 + (csr.rows ? 8 * (csr.entries / csr.rows) : 0))) {}

  SLANT_HD bool is_long(Count i) const { return row(i).size() > limit; }
  // Empty for a long row, and for a row past the end.
  SLANT_HD Span short_row(Count i) const { return i < rows && !is_long(i) ? row(i) : Span{0, 0}; }
};

} // namespace slant
