// Keeps the packed copy of a sequential AIJ matrix in step with it.
#pragma once

#include "glue/petsc.hpp"
#include "mat/diagonal/packed_matrix.hpp"

namespace slant {

class PackedCache {
public:
  // Analyses after a change of pattern, settings or location, repacks after a change of values, and else does nothing.
  PetscErrorCode Update(Mat A, const PackSettings &settings);
  // For changes that the matrix's own state does not show.
  void ForgetValues() { state_ = kStale; }

  // These require a successful Update().
  PackedMatrix &packed() { return *packed_; }
  const Executor &executor() const { return exec_; }
  Count entries() const { return entries_; }

private:
  static constexpr PetscObjectState kStale = -1;

  std::optional<PackedMatrix> packed_;
  Executor exec_ = Executor::host();
  PackSettings settings_;
  PetscObjectId id_ = 0;
  PetscObjectState nonzero_state_ = kStale, state_ = kStale;
  Count entries_ = 0;
};

} // namespace slant
