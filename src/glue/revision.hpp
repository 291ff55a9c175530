// Tells what has changed in this rank's part of a matrix since something was made from it.
#pragma once

#include "core/executor.hpp"
#include "glue/petsc.hpp"

namespace slant {

enum class Change { None, Values, Pattern };

class Revision {
public:
  // For a use on this executor. To move to another counts as a new pattern.
  PetscErrorCode Read(const Executor &exec, Mat A);
  Change since(const Revision &earlier) const;
  // For changes that the matrix's own state does not show.
  void ForgetValues() { state_ = kUnknown; }

private:
  static constexpr PetscObjectState kUnknown = -1;

  Executor exec_ = Executor::host();
  PetscObjectId id_ = 0;
  PetscObjectState nonzero_state_ = kUnknown, state_ = kUnknown;
  PetscLogDouble entries_ = 0; // since some operations replace the pattern and keep its state
};

} // namespace slant
