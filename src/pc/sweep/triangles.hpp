// The sweep engine: the triangles of a matrix L + D + U in a given order, ready to be swept.
//
// A forward and then a backward sweep apply (D + U)^-1 D (D + L)^-1. That is symmetric Gauss-Seidel if the matrix is A,
// and an incomplete factorization if it holds the factors.
#pragma once

#include "pc/sweep/pivots.hpp"
#include "pc/sweep/schedule.hpp"

namespace slant {

class Triangles {
public:
  // Each direction is swept `steps` times, which is of use only with Coupling::LagInTriangles.
  Triangles(const Executor &exec, Schedule schedule, int block, int steps = 1);

  // Takes the values of a matrix whose points have the scheduled graph. Returns the first row without a usable pivot.
  std::optional<Index> fill(const Csr &matrix, const Csr &graph, PivotRule rule);

  // Sweeps forward and backward from zero. `r` and `z` must not overlap.
  void apply(const Scalar *r, Scalar *z);

  const Schedule &schedule() const { return schedule_; }
  int block() const { return block_; }
  double flops() const { return 2.0 * steps_ * double(values_.size() + inverse_pivots_.size()); }

private:
  void sweep(bool backward, const Scalar *in, const Scalar *lagged, Scalar *out);

  Executor exec_;
  Schedule schedule_;
  int block_, steps_;
  Real omega_ = 1;
  Buffer<Scalar> values_, inverse_pivots_;
  Buffer<Scalar> halfway_, spare_; // the forward sweep's result, and the step before in either direction
  Buffer<unsigned> progress_;
  unsigned stamp_ = 0;
};

} // namespace slant
