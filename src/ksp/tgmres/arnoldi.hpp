// Builds an orthonormal basis across the ranks with one reduction for each vector.
//
// Classical Gram-Schmidt assumes that V^H V = I, and so amplifies every earlier error. Here the reduction that gives
// c = V^H w also measures the newest column of E = V^H V - I, at no cost in memory traffic. The coefficients are then
// h = (I - E) c, which projects on the basis as it really is, so errors do not pile up, not even a single-precision
// basis's. The new norm follows from ||w||^2 - c^H h. Only when that difference cancels is there a second pass.
//
// Measuring the defect is from Swirydowicz, Langou, Ananthan, Yang and Thomas, "Low synchronization Gram-Schmidt and
// generalized minimal residual algorithms", Numer. Linear Algebra Appl. 28(2), 2021.
#pragma once

#include "ksp/tgmres/basis.hpp"

#include <functional>
#include <vector>

namespace slant {

class Arnoldi {
public:
  // Adds up sums over the ranks, in place.
  using AddUp = std::function<void(Scalar *sums, int count)>;

  void reserve(const Executor &exec, Count rows, int columns, Precision precision);

  // Empties the basis. The next extend() takes a vector of this norm.
  void start(Real norm);
  // Gives size() + 1 numbers: w's coefficients in the basis, then the norm of the rest. That norm is zero if the rest
  // is rounding error, and not finite if w is not. w may be overwritten.
  void project(Scalar *w, Scalar h[], const AddUp &add_up = {});
  // Appends the normalised rest of the w that was just projected, and copies it to v.
  void extend(const Scalar *w, Scalar *v);

  Basis &basis() { return basis_; }
  int size() const { return size_; }
  Count second_passes() const { return second_passes_; }

private:
  struct Squares {
    Real whole, rest;
  };
  Squares measure(const Scalar *w, const AddUp &add_up);

  Basis basis_;
  int size_ = 0;
  std::vector<Scalar> defect_; // the upper triangle of E, packed by columns
  std::vector<Scalar> update_; // minus the coefficients that are still to be taken out of w
  Real rest_ = 0;
  Count second_passes_ = 0;
};

} // namespace slant
