// Where PETSc's objects live, and access to their arrays there.
#pragma once

#include "core/executor.hpp"
#include "glue/petsc.hpp"

namespace slant {

// Whether there is a GPU, and -device_enable leaves it on.
PetscErrorCode GpuIsEnabled(bool *enabled);

// The host, or PETSc's current CUDA stream.
PetscErrorCode GetExecutor(bool on_device, Executor *exec);

// Whether it has a CUDA type and is not bound to the CPU. The matrix must be sequential.
PetscErrorCode IsOnDevice(Vec v, bool *on_device);
PetscErrorCode IsOnDevice(Mat A, bool *on_device);

enum class Access { Read, Write, Update };

// A vector's local array in an executor's memory. A device executor needs a vector that IsOnDevice().
class VecArray {
public:
  // A null vector gives a null array.
  PetscErrorCode Get(const Executor &exec, Vec v, Access access);
  PetscErrorCode Restore();

  Scalar *data() const { return reinterpret_cast<Scalar *>(array_); }

private:
  Vec vec_ = nullptr;
  Access access_ = Access::Read;
  bool on_device_ = false;
  PetscScalar *array_ = nullptr;
};

// Copies between vectors of the same local length, whatever their communicators and wherever they are.
PetscErrorCode CopyLocal(Vec from, Vec to);

} // namespace slant
