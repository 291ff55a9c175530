// A solver's direct access to a matrix that Slant can multiply by itself: its packed copy, or else its CSR arrays.
#pragma once

#include "glue/local_csr.hpp"
#include "glue/revision.hpp"
#include "ksp/system_exchange.hpp"

namespace slant {

class SystemMatrix {
public:
  // Collective. Afterwards is_open() says whether Slant's product is both possible and the faster one.
  PetscErrorCode Open(Mat A, Ranks &ranks);
  void Close();
  // For every rank to call, after an error on any.
  void ForgetExchange() { exchange_ = {}; }
  bool is_open() const { return mat_ != nullptr; }
  const Executor &executor() const { return exec_; }

  // Follows changes that the program makes to the matrix during a solve. The dots are this rank's share.
  PetscErrorCode Multiply(const Product &product);

private:
  PetscErrorCode Acquire(Mat A, bool only_if_faster);
  PetscErrorCode AcquireCsr(Mat A);

  Mat mat_ = nullptr;
  Ranks *ranks_ = nullptr;
  PetscObjectState state_ = 0;
  Executor exec_ = Executor::host();
  double flops_ = 0;
  std::shared_ptr<Operator> operator_, of_csr_;
  Revision revision_; // of of_csr_
  std::optional<LocalCsr> csr_;
  bool is_parallel_ = false;
  SystemExchange exchange_;
};

} // namespace slant
