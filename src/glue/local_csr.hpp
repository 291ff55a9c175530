// Read access to an assembled sequential matrix as CSR in an executor's memory.
#pragma once

#include "glue/location.hpp"
#include "sparse/graph.hpp"

namespace slant {

// Raises an error if the matrix is not assembled, holds no entries, or this rank's diagonal block is not square.
PetscErrorCode GetDiagonalBlock(Mat A, Mat *block);

class LocalCsr {
public:
  // An AIJ matrix that is where the executor is lends its own values. Any other is converted or copied, as is
  // one whose rows are not sorted. Raises an error if a column is out of range.
  PetscErrorCode Get(const Executor &exec, Mat A);
  // The view lasts while this object does and the matrix is left alone.
  PetscErrorCode Restore();

  const Csr &view() const { return view_; }

private:
  PetscErrorCode Borrow(const Executor &exec, Mat A);
  PetscErrorCode CheckPattern(const Executor &exec, bool *is_sorted);
  PetscErrorCode GetDeviceArrays(const Executor &exec);
  PetscErrorCode Upload(const Executor &exec);
  void SetColumns(const Executor &exec, const Index *columns);
  void SetColumns(const Executor &exec, const std::int64_t *columns);

  OwnedMat converted_;
  Mat mat_ = nullptr;
  bool on_device_ = false;
  const PetscInt *host_start_ = nullptr, *host_column_ = nullptr;
  const PetscScalar *values_ = nullptr;
  OwnedCsr copies_; // of the arrays that PETSc has elsewhere, or in another width
  Csr view_{};
};

} // namespace slant
