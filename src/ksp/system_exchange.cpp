#include "ksp/system_exchange.hpp"

#include "glue/location.hpp"
#include "glue/outside.hpp"

#include <algorithm>

namespace slant {

PetscErrorCode SystemExchange::Follow(const Executor &exec, Ranks &ranks, Mat A) {
  Identity identity{0, 0, exec.on_device()};
  PetscObjectState state;
  Revision of_outside;
  Mat outside;
  bool has_new_values;

  PetscFunctionBegin;
  PetscCall(PetscObjectGetId(AsObject(A), &std::get<0>(identity)));
  PetscCall(MatGetNonzeroState(A, &std::get<1>(identity)));
  PetscCall(PetscObjectStateGet(AsObject(A), &state));
  PetscCall(MatMPIAIJGetSeqAIJ(A, nullptr, &outside, nullptr));
  PetscCall(of_outside.Read(exec, outside));
  PetscCall(CompareValues(outside, &has_new_values));
  const bool is_another = identity_ != identity;
  bool has_new_pattern = is_another || of_outside.since(of_outside_) == Change::Pattern;
  if (is_another || state != state_) {
    SlantCall(has_new_pattern = ranks.any(has_new_pattern));
    PetscCall(Update(exec, ranks, A, has_new_pattern));
  } else if (has_new_values || has_new_pattern) { // on this rank alone, so it can only have lost entries
    PetscCall(Update(exec, ranks, A, false));
  }
  identity_ = identity;
  state_ = state;
  of_outside_ = of_outside;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SystemExchange::CompareValues(Mat outside, bool *differ) {
  const PetscScalar *values;
  MatInfo info;

  PetscFunctionBegin;
  PetscCall(MatGetInfo(outside, MAT_LOCAL, &info));
  PetscCall(MatSeqAIJGetArrayRead(outside, &values));
  const PetscScalar *const end = values + Count(info.nz_used);
  *differ = !std::equal(values, end, values_.begin(), values_.end());
  if (*differ) SlantCall(values_.assign(values, end));
  PetscCall(MatSeqAIJRestoreArrayRead(outside, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SystemExchange::Update(const Executor &exec, Ranks &ranks, Mat A, bool has_new_pattern) {
  PetscStream stream;
  Entries outside;
  PetscInt rows;

  PetscFunctionBegin;
  if (has_new_pattern) exchange_.reset();
  PetscCall(stream.Borrow(exec));
  PetscCall(MatGetLocalSize(A, &rows, nullptr));
  PetscCall(GetOutsideEntries(Executor::host(), A, &outside)); // where they were compared
  SlantCall(outside = copied(exec, outside));
  if (exchange_) SlantCall(exchange_->update(outside));
  SlantCall(if (has_new_pattern && ranks.any(outside.size() > 0))
                exchange_.emplace(exec, ranks, outside, Exchange::Ghosts::InColumns, Index(rows), Index(rows)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void SystemExchange::multiply(Operator &corner, const Product &product) {
  if (exchange_) exchange_->multiply(corner, product);
  else corner.apply(product);
}

} // namespace slant
