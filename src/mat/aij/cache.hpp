// Keeps the packed copy of a sequential AIJ matrix, or of its transpose, in step with it.
#pragma once

#include "glue/revision.hpp"
#include "mat/operator.hpp"

namespace slant {

class PackedCache {
public:
  explicit PackedCache(Operation operation = Operation::Plain) : operation_(operation) {}

  // Analyses after a change of pattern, settings or location, repacks after a change of values, and else does nothing.
  PetscErrorCode Update(Mat A, OperatorSettings settings);
  void ForgetValues() { revision_.ForgetValues(); }

  // These require a successful Update(). In CSR format the matrix's own product serves, and this one must not.
  const std::shared_ptr<Operator> &packed() const { return packed_; }
  bool is_packed() const { return packed_->format() != Format::Csr; }
  const Executor &executor() const { return exec_; }
  Count entries() const { return entries_; }

private:
  PoolTrimmer trimmer_;
  Operation operation_;
  std::shared_ptr<Operator> packed_;
  Executor exec_ = Executor::host();
  OperatorSettings settings_;
  Revision revision_;
  Count entries_ = 0;
};

} // namespace slant
