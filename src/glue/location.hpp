// Whether PETSc's objects live on the host or the GPU, and how Slant's work stays in order with PETSc's there.
#pragma once

#include "core/executor.hpp"
#include "glue/petsc.hpp"

#include <optional>

namespace slant {

// Whether -device_enable leaves GPUs on.
PetscErrorCode GpuIsAllowed(bool *allowed);
// Whether PETSc has one, too.
PetscErrorCode GpuIsEnabled(bool *enabled);

bool PetscHasStartedCuda();

// The host, or the GPU that PETSc has picked for this rank.
PetscErrorCode GetExecutor(bool on_device, Executor *exec);

// Whether it has a CUDA type and is not bound to the CPU. The matrix must be sequential.
PetscErrorCode IsOnDevice(Vec v, bool *on_device);
PetscErrorCode IsOnDevice(Mat A, bool *on_device);

// Work that touches PETSc's arrays on the GPU needs one of these in scope.
class PetscStream {
public:
  // Queues Slant's work on PETSc's current stream, which is quickest where the two take turns.
  PetscErrorCode Borrow(const Executor &exec) { return Take(exec, true); }
  // Stays on Slant's own stream if CUDA keeps that in order with PETSc's, as it does by default.
  PetscErrorCode Join(const Executor &exec) { return Take(exec, false); }
  void Leave() { borrowed_.reset(); }

private:
  PetscErrorCode Take(const Executor &exec, bool always);

  std::optional<BorrowedStream> borrowed_;
};

} // namespace slant
