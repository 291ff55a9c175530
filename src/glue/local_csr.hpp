// Read access to the CSR arrays of a sequential AIJ matrix.
#pragma once

#include "core/buffer.hpp"
#include "glue/petsc.hpp"
#include "sparse/csr.hpp"

namespace slant {

class LocalCsr {
public:
  // A device executor needs a matrix that IsOnDevice(); no values then cross to the host.
  PetscErrorCode Get(const Executor &exec, Mat A);
  PetscErrorCode Restore();

  const Csr &view() const { return view_; }

private:
  PetscErrorCode GetDeviceArrays(const Executor &exec);

  Mat mat_ = nullptr;
  bool on_device_ = false;
  const PetscInt *host_start_ = nullptr, *host_column_ = nullptr;
  const PetscScalar *values_ = nullptr;
  Buffer<CsrIndex> wide_start_, wide_column_; // where PETSc's device indices are narrower than PetscInt
  Csr view_{};
};

} // namespace slant
