// The two passes over the basis that an iteration makes. Arithmetic is in full precision whatever the basis holds.
#pragma once

#include "core/sums.hpp"

namespace slant {

// Column-major, in one array.
struct BasisView {
  void *data;
  Precision precision;
  Count rows, stride;

  template <class Stored>
  SLANT_HD Stored *column(Count j) const {
    return static_cast<Stored *>(data) + j * stride;
  }
};

// out = scale * (base + sum of coefficient[j] * column j for j < count)
struct Combination {
  static constexpr int kNoColumn = -1;

  int count;
  const Scalar *coefficient; // in host memory
  const Scalar *base;        // null for zero; may be out
  Real scale;
  Scalar *out;
  int column = kNoColumn; // also stores the result there; out then holds exactly the stored values
};

// `project` takes the first `count` columns and gives 2 * count + 1 sums, each rounded the same way in
// every run: the products of the columns with w, their products with the last of them, and the product of w with w.
namespace host {
void project(const BasisView &basis, int count, const Scalar *w, SumsView sums);
void combine(const BasisView &basis, const Combination &combination);
} // namespace host

namespace device {
void project(const BasisView &basis, int count, const Scalar *w, SumsView sums);
void combine(const BasisView &basis, const Combination &combination);
} // namespace device

} // namespace slant
