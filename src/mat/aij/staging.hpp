// Lets a matrix on the GPU work with host vectors. Stock CUDA operations take any vector for a CUDA vector, and
// outside debug builds they give wrong results without a word.
#pragma once

#include "glue/location.hpp"

#include <map>

namespace slant {

class Staging {
public:
  // Calls operation(first, second, result) with CUDA copies in place of any host vectors, if `on_device`.
  // Any of the three may be null. `result` is only written, unless it is also `second`.
  template <class Operation>
  PetscErrorCode Run(bool on_device, Vec first, Vec second, Vec result, const Operation &operation) {
    Vec operands[] = {first, second, result};

    PetscFunctionBegin;
    if (on_device) PetscCall(CopyIn(operands));
    PetscCall(operation(operands[0], operands[1], operands[2]));
    if (operands[2] != result) PetscCall(CopyLocal(operands[2], result));
    PetscFunctionReturn(PETSC_SUCCESS);
  }

  bool was_needed() const { return !copies_.empty(); }

private:
  PetscErrorCode CopyIn(Vec (&operands)[3]);

  std::map<std::pair<int, PetscInt>, OwnedVec> copies_; // by operand and length
};

} // namespace slant
