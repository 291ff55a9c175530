// The exchange with which a solver multiplies by the outside entries of a parallel AIJ matrix.
#pragma once

#include "distributed/exchange.hpp"
#include "glue/revision.hpp"

#include <tuple>

namespace slant {

class SystemExchange {
public:
  // Collective. Brings it up to date. It takes no reduction unless the matrix has changed. After an error on any
  // rank, every rank must start with a new one.
  PetscErrorCode Follow(const Executor &exec, Ranks &ranks, Mat A);
  // It throws.
  void multiply(Operator &corner, const Product &product);

private:
  // What every rank sees alike: the matrix's id and nonzero state, and whether it is on the GPU.
  using Identity = std::tuple<PetscObjectId, PetscObjectState, bool>;

  PetscErrorCode CompareValues(Mat outside, bool *differ);
  PetscErrorCode Update(const Executor &exec, Ranks &ranks, Mat A, bool has_new_pattern);

  std::optional<Exchange> exchange_; // none if no entry crosses ranks
  std::optional<Identity> identity_;
  PetscObjectState state_ = 0;
  Revision of_outside_;
  std::vector<PetscScalar> values_; // of the outside block, which a program can change without a trace in any state
};

} // namespace slant
