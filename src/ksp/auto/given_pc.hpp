// The program's own operator and preconditioner, as functions on a place's arrays. The place must not gather.
#pragma once

#include "ksp/auto/place.hpp"
#include "ksp/auto/tactics.hpp"
#include "ksp/system.hpp"

namespace slant::automatic {

PetscErrorCode IsDirect(PC pc, bool *is);
// Whether the type is one that knows only the matrix, so that the automatic choice can take its place.
PetscErrorCode IsReplaceable(PC pc, bool *is);
// Whether it is a fixed, symmetric operator for a symmetric matrix, as far as its type tells.
PetscErrorCode SuitsCg(PC pc, bool *suits);

class ProgramsParts {
public:
  explicit ProgramsParts(Place &place) : place_(place) {}

  // These last until Close().
  PetscErrorCode OpenProduct(Mat A, Operation operation, Multiplication *multiply);
  PetscErrorCode OpenPreconditioner(PC pc, Operation operation, Attempt *attempt);
  PetscErrorCode Close() { return diagonal_.Close(); }

  // Whether one of them has raised an error. Asking resets that.
  bool has_failed() { return std::exchange(has_failed_, false); }
  // Whether the last ones take each vector to the host and back.
  bool product_copies() const { return product_copies_; }
  bool preconditioner_copies() const { return preconditioner_copies_; }

private:
  PetscErrorCode MakeVectors(Mat A, bool *copies);
  template <class Call>
  PetscErrorCode ThroughVectors(const Scalar *x, Scalar *y, const Call &call);

  Place &place_;
  OwnedVec in_, out_;
  SystemDiagonal diagonal_;
  bool product_copies_ = false, preconditioner_copies_ = false, has_failed_ = false;
};

} // namespace slant::automatic
