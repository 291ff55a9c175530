// This rank's rows of a Krylov basis.
#pragma once

#include "core/buffer.hpp"
#include "ksp/tgmres/kernels.hpp"

namespace slant {

class Basis {
public:
  // Forgets the columns. It allocates only what it does not have yet.
  void reserve(const Executor &exec, Count rows, int columns, bool is_single);

  // Waits for the sums that kernels.hpp describes. They are the caller's to change until the next call.
  Scalar *project(int count, const Scalar *w);
  void combine(const Combination &combination);

  const Executor &executor() const { return exec_; }
  Count rows() const { return view_.rows; }
  bool is_single() const { return view_.is_single; }

private:
  Executor exec_ = Executor::host();
  BasisView view_{};
  Buffer<char> storage_;
  int columns_ = 0; // that the arrays below have room for
  PinnedArray<Scalar> sums_;
  Buffer<Scalar> partial_sums_;
  Buffer<unsigned> tickets_;
};

} // namespace slant
