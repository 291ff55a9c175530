// This rank's rows of a Krylov basis.
#pragma once

#include "ksp/tgmres/kernels.hpp"

namespace slant {

class Basis {
public:
  // Forgets the columns. It allocates only what it does not have yet.
  void reserve(const Executor &exec, Count rows, int columns, Precision precision);

  // Waits for the sums that kernels.hpp describes. They are the caller's to change until the next call.
  Scalar *project(int count, const Scalar *w);
  void combine(const Combination &combination);

  Count rows() const { return view_.rows; }
  Precision precision() const { return view_.precision; }

private:
  Executor exec_ = Executor::host();
  BasisView view_{};
  Buffer<char> storage_;
  std::unique_ptr<Sums> sums_;
};

} // namespace slant
