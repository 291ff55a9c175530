// PCJACOBI and PCNONE as weights, which Slant's kernels apply in passing.
#pragma once

#include "core/product.hpp"
#include "glue/operands.hpp"

#include <tuple>

namespace slant {

class SystemDiagonal {
public:
  // Whether the preconditioner is the identity, or divides by the matrix's diagonal.
  static PetscErrorCode Suits(PC pc, bool *suits);

  // The weights last until Close(). They are computed again only for a changed matrix, unless the preconditioner is
  // reused.
  PetscErrorCode Open(const Executor &exec, PC pc, Weights *weights);
  PetscErrorCode Close() { return operand_.Restore(); }

private:
  OwnedVec inverse_;
  Operand operand_;
  std::optional<std::tuple<PetscObjectId, PetscObjectState, bool, bool>> made_for_; // the matrix, and two options
  std::optional<Scalar> constant_;
};

} // namespace slant
