// This rank's diagonal block of any assembled matrix, as CSR in an executor's memory.
#pragma once

#include "glue/local_csr.hpp"
#include "sparse/graph.hpp"

#include <optional>
#include <tuple>

namespace slant {

// Two blocks with equal keys have the same pattern.
using PatternKey = std::optional<std::tuple<PetscObjectId, PetscObjectState, Count>>;

// Raises an error if the matrix holds no entries, or its diagonal block is not square.
PetscErrorCode GetDiagonalBlock(Mat A, Mat *block);

class DiagonalBlock {
public:
  // Values cross between host and device only if the matrix is not where the executor is.
  PetscErrorCode Get(const Executor &exec, Mat A);
  PetscErrorCode Restore() { return csr_.Restore(); }

  Csr view() const { return uploaded_ ? uploaded_->view() : csr_.view(); }
  // None if the pattern depends on the values, as that of a dense matrix does.
  const PatternKey &key() const { return key_; }

private:
  PetscErrorCode Upload(const Executor &exec);

  OwnedMat converted_;
  LocalCsr csr_;
  std::optional<OwnedCsr> uploaded_;
  PatternKey key_;
};

} // namespace slant
