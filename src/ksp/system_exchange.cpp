#include "ksp/system_exchange.hpp"

#include "glue/location.hpp"
#include "glue/outside.hpp"

namespace slant {

PetscErrorCode SystemExchange::Follow(const Executor &exec, Mat A) {
  Revision of_matrix, of_outside;
  Mat outside;

  PetscFunctionBegin;
  if (!ranks_) SlantCall(ranks_.emplace(PetscObjectComm(AsObject(A))));
  PetscCall(MatMPIAIJGetSeqAIJ(A, nullptr, &outside, nullptr));
  PetscCall(of_matrix.Read(exec, A));
  PetscCall(of_outside.Read(exec, outside));
  const Change change = of_matrix.since(std::exchange(of_matrix_, {})), local_change = of_outside.since(of_outside_);
  if (change != Change::None) {
    bool has_new_pattern;
    SlantCall(has_new_pattern = ranks_->any(change == Change::Pattern || local_change == Change::Pattern));
    PetscCall(ranks_->Conclude(Update(exec, A, has_new_pattern)));
  } else if (local_change != Change::None) { // a program may write to the block alone
    PetscCall(Update(exec, A, false));
  }
  of_matrix_ = of_matrix;
  of_outside_ = of_outside;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SystemExchange::Update(const Executor &exec, Mat A, bool has_new_pattern) {
  PetscStream stream;
  Entries outside;
  PetscInt rows;

  PetscFunctionBegin;
  if (has_new_pattern) exchange_.reset();
  PetscCall(stream.Borrow(exec));
  PetscCall(MatGetLocalSize(A, &rows, nullptr));
  PetscCall(GetOutsideEntries(exec, A, &outside));
  if (exchange_) SlantCall(exchange_->update(outside));
  SlantCall(if (has_new_pattern && ranks_->any(outside.size() > 0))
                exchange_.emplace(exec, *ranks_, outside, Exchange::Ghosts::InColumns, Index(rows), Index(rows)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void SystemExchange::multiply(Operator &corner, const Product &product) {
  if (exchange_) exchange_->multiply(corner, product);
  else corner.apply(product);
}

} // namespace slant
