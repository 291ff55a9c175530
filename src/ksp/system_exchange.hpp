// The exchange with which a solver multiplies by the outside entries of a parallel AIJ matrix.
#pragma once

#include "distributed/exchange.hpp"
#include "glue/mpi_ranks.hpp"
#include "glue/revision.hpp"

namespace slant {

class SystemExchange {
public:
  // Collective. Brings it up to date. It takes no reduction unless the matrix has changed.
  PetscErrorCode Follow(const Executor &exec, Mat A);
  // It throws.
  void multiply(Operator &corner, const Product &product);

private:
  PetscErrorCode Update(const Executor &exec, Mat A, bool has_new_pattern);

  std::optional<MpiRanks> ranks_;
  std::optional<Exchange> exchange_; // none if no entry crosses ranks
  Revision of_matrix_, of_outside_;
};

} // namespace slant
