// The sweep engine: the triangles of a matrix L + D + U in a given order, ready to be swept.
//
// A forward and then a backward sweep apply (D + U)^-1 D (D + L)^-1. That is symmetric Gauss-Seidel if the matrix is A,
// and an incomplete factorization if it holds the factors.
#pragma once

#include "core/product.hpp"
#include "pc/sweep/pivots.hpp"
#include "pc/sweep/schedule.hpp"

namespace slant {

struct StoredRows;

class Triangles {
public:
  // Each direction is swept `steps` times, which is of use only with Coupling::LagInTriangles. The precision is that of
  // the off-diagonal values. They are rounded after the division by their pivots, which stay in full precision, so
  // neither the matrix's scale nor a tiny row sum is lost.
  Triangles(const Executor &exec, Schedule schedule, int block, Precision precision, int steps = 1);

  // Takes the values of a matrix whose points have the scheduled graph. Returns the first row without a usable pivot.
  std::optional<Index> fill(const Csr &matrix, const Csr &graph, PivotRule rule);

  // Sweeps forward and backward from zero. `r` may be `z`.
  void apply(const Scalar *r, Scalar *z);
  // The same from x, which needs no product with the matrix. It requires Coupling::Wait, and the fixed point is that of
  // the matrix as it is stored here. `scratch` is as long as x.
  void smooth(const Scalar *b, Scalar *x, Scalar *scratch);
  // Its first pass, which nvcc wants public.
  void start_smoothing(const Scalar *b, const Scalar *x, Scalar *u);

  // Enlarges each pivot until it outweighs the rest of its rows, so that no sweep can amplify.
  void make_dominant();
  // v = D^-1 v, or v = D^-T v.
  void divide_by_pivots(Operation operation, Scalar *v);
  // I + D^-1 (L + U) or its transpose, in the user's numbering, from the values that are stored here.
  OwnedCsr divided_matrix(Operation operation);
  // For a matrix whose pivots already include omega.
  void set_omega(Real omega) { omega_ = omega; }
  Count rows() const { return halfway_.size(); }

  const Schedule &schedule() const { return schedule_; }
  int block() const { return block_; }
  double flops() const { return 2.0 * steps_ * double(value_count() + inverse_pivots_.size()); }
  // Whether a value lies outside the range of the wanted precision, so that all stay in full precision.
  bool has_misfits() const { return wanted_ == Precision::Single && values_.size() > 0; }

private:
  Precision precision() const { return rounded_.size() > 0 ? Precision::Single : Precision::Full; }
  Count value_count() const { return schedule_.entries() * block_ * block_; }
  StoredRows stored_rows();
  void sweep(bool backward, const SweepVectors &vectors, bool starts_as_given = false);

  Executor exec_;
  Schedule schedule_;
  int block_, steps_;
  Precision wanted_;
  Real omega_ = 1;
  Buffer<Scalar> values_, inverse_pivots_;
  Buffer<SingleScalar> rounded_;   // in place of values_
  Buffer<Scalar> halfway_, spare_; // the forward sweep's result, and the step before in either direction
  Buffer<unsigned long long> counter_;
  Buffer<unsigned> written_;
};

} // namespace slant
