// This rank's rows of a Krylov basis.
#pragma once

#include "ksp/tgmres/kernels.hpp"

namespace slant {

class Basis {
public:
  // Forgets the columns, of which there will be at most `columns`. It allocates only what it does not have yet, and
  // only for the first few.
  void reserve(const Executor &exec, Count rows, int columns, Precision precision);
  // Keeps so many columns, and makes room for as many again.
  void grow(int kept);

  // Waits for the sums that kernels.hpp describes. They are the caller's to change until the next call.
  Scalar *project(int count, const Scalar *w);
  // It grows if it lacks room for a column that it is to store.
  void combine(const Combination &combination);

  int room() const { return room_; }
  Precision precision() const { return view_.precision; }

private:
  void make_room(int columns, int kept);

  Executor exec_ = Executor::host();
  BasisView view_{};
  int most_columns_ = 0, room_ = 0;
  Buffer<char> storage_;
  std::unique_ptr<Sums> sums_;
};

} // namespace slant
