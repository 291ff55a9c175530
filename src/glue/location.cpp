#include "glue/location.hpp"

#include "core/gpus.hpp"

#include <petsc/private/matimpl.h>
#ifdef PETSC_HAVE_CUDA
#include <petscdevice_cuda.h>
#endif

namespace slant {

PetscErrorCode GpuIsAllowed(bool *allowed) {
  char mode[16] = "lazy";
  PetscBool disabled;

  PetscFunctionBegin;
  for (const char *option : {"-device_enable", "-device_enable_cuda"})
    PetscCall(PetscOptionsGetString(nullptr, nullptr, option, mode, sizeof(mode), nullptr));
  PetscCall(PetscStrcasecmp(mode, "none", &disabled));
  *allowed = !disabled;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GpuIsEnabled(bool *enabled) {
  PetscFunctionBegin;
  *enabled = false;
  if (kPetscHasCuda) PetscCall(GpuIsAllowed(enabled));
  *enabled = *enabled && device_count() > 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool PetscHasStartedCuda() {
#ifdef PETSC_HAVE_CUDA
  return PetscDeviceInitialized(PETSC_DEVICE_CUDA);
#else
  return false;
#endif
}

PetscErrorCode GetExecutor(bool on_device, Executor *exec) {
  PetscFunctionBegin;
#ifdef PETSC_HAVE_CUDA
  if (on_device) PetscCall(PetscDeviceInitialize(PETSC_DEVICE_CUDA));
#endif
  *exec = on_device ? Executor::device() : Executor::host();
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode IsOnDevice([[maybe_unused]] Vec v, bool *on_device) {
  PetscFunctionBegin;
  *on_device = false;
#ifdef PETSC_HAVE_CUDA
  PetscBool is_cuda, is_bound;
  PetscCall(VecBoundToCPU(v, &is_bound));
  PetscCall(PetscObjectTypeCompareAny(AsObject(v), &is_cuda, VECSEQCUDA, VECMPICUDA, ""));
  *on_device = is_cuda && !is_bound;
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode IsOnDevice([[maybe_unused]] Mat A, bool *on_device) {
  PetscFunctionBegin;
  *on_device = false;
#ifdef PETSC_HAVE_CUDA
  PetscBool is_cuda;
  PetscCall(PetscObjectBaseTypeCompare(AsObject(A), MATSEQAIJCUSPARSE, &is_cuda));
  *on_device = is_cuda && !A->boundtocpu;
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PetscStream::Take([[maybe_unused]] const Executor &exec, [[maybe_unused]] bool always) {
  PetscFunctionBegin;
#ifdef PETSC_HAVE_CUDA
  if (!exec.on_device()) PetscFunctionReturn(PETSC_SUCCESS);
  cudaStream_t stream = PetscDefaultCudaStream;
#if PETSC_VERSION_GE(3, 20, 0)
  PetscCall(PetscGetCurrentCUDAStream(&stream));
#endif
  if (always || stream) SlantCall(borrowed_.emplace(stream));
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
