// The two passes over the basis that an iteration makes. Arithmetic is in full precision whatever the basis holds.
#pragma once

#include "core/executor.hpp"

namespace slant {

#ifdef PETSC_USE_COMPLEX
using Single = Complex<float>;
#else
using Single = float;
#endif

// What `project` needs on the device. `tickets` must start as zeros, and stays so.
struct ProjectScratch {
  int blocks; // that fill the device
  Scalar *partial_sums;
  unsigned *tickets;
};

// Column-major, in one array.
struct BasisView {
  void *data;
  bool is_single;
  Count rows, stride;
  ProjectScratch scratch;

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

// `project` takes the first `count` columns and gives 2 * count + 1 sums in host memory, each rounded the same way in
// every run: the products of the columns with w, their products with the last of them, and the product of w with w.
namespace host {
void project(const BasisView &basis, int count, const Scalar *w, Scalar *sums);
void combine(const BasisView &basis, const Combination &combination);
} // namespace host

namespace device {
struct ProjectScratchSize {
  int blocks;
  Count partial_sums, tickets;
};
ProjectScratchSize project_scratch_size(int columns);

// Waits for `sums`, which must be pinned.
void project(const Executor &exec, const BasisView &basis, int count, const Scalar *w, Scalar *sums);
void combine(const Executor &exec, const BasisView &basis, const Combination &combination);
} // namespace device

} // namespace slant
