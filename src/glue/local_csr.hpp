// Read access to an assembled sequential matrix as CSR in an executor's memory.
#pragma once

#include "glue/location.hpp"
#include "glue/revision.hpp"
#include "sparse/graph.hpp"

namespace slant {

// Raises an error if the matrix is not assembled, does not give its entries, or this rank's diagonal block is not
// square.
PetscErrorCode GetDiagonalBlock(Mat A, Mat *block);

// Collective. A copy of a matrix of another type, which is left as it is.
PetscErrorCode ConvertToAij(Mat A, OwnedMat *aij);

class LocalCsr {
public:
  // An AIJ matrix that is where the executor is lends its own values. Any other is converted or copied, as is
  // one whose rows are not sorted. Raises an error if a column is out of range. A later call for the same
  // matrix and executor uploads only what has changed.
  PetscErrorCode Get(const Executor &exec, Mat A, Change change = Change::Pattern);
  // The view lasts while this object does and the matrix is left alone.
  PetscErrorCode Restore();

  const Csr &view() const { return view_; }

private:
  PetscErrorCode Borrow(const Executor &exec, Mat A, Change change);
  PetscErrorCode CheckPattern(const Executor &exec, bool *is_sorted);
  PetscErrorCode GetDeviceArrays(const Executor &exec);
  PetscErrorCode Upload(const Executor &exec, Change change);
  void SetColumns(const Executor &exec, const Index *columns);
  void SetColumns(const Executor &exec, const std::int64_t *columns);

  OwnedMat converted_;
  Mat mat_ = nullptr;
  bool on_device_ = false;
  const PetscInt *host_start_ = nullptr, *host_column_ = nullptr;
  const PetscScalar *values_ = nullptr;
  OwnedCsr copies_; // of the arrays that PETSc has in another width
  OwnedCsr uploaded_;
  Csr view_{};
};

} // namespace slant
