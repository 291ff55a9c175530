#include "glue/location.hpp"

#include <petsc/private/matimpl.h>
#include <petsc/private/vecimpl.h>
#ifdef PETSC_HAVE_CUDA
#include <petscdevice_cuda.h>
#endif

namespace slant {
namespace {

// PETSc's accessors for one kind of memory.
struct Accessors {
  PetscErrorCode (*read)(Vec, const PetscScalar **);
  PetscErrorCode (*write)(Vec, PetscScalar **);
  PetscErrorCode (*update)(Vec, PetscScalar **);

  PetscErrorCode operator()(Vec v, Access access, PetscScalar **array) const {
    if (access == Access::Read) return read(v, const_cast<const PetscScalar **>(array));
    return access == Access::Write ? write(v, array) : update(v, array);
  }
};

Accessors Getters([[maybe_unused]] bool on_device) {
#ifdef PETSC_HAVE_CUDA
  if (on_device) return {VecCUDAGetArrayRead, VecCUDAGetArrayWrite, VecCUDAGetArray};
#endif
  return {VecGetArrayRead, VecGetArrayWrite, VecGetArray};
}

Accessors Restorers([[maybe_unused]] bool on_device) {
#ifdef PETSC_HAVE_CUDA
  if (on_device) return {VecCUDARestoreArrayRead, VecCUDARestoreArrayWrite, VecCUDARestoreArray};
#endif
  return {VecRestoreArrayRead, VecRestoreArrayWrite, VecRestoreArray};
}

} // namespace

PetscErrorCode GpuIsEnabled(bool *enabled) {
  char mode[16] = "lazy";
  PetscBool disabled;

  PetscFunctionBegin;
  *enabled = false;
  if (!kPetscHasCuda) PetscFunctionReturn(PETSC_SUCCESS);
  for (const char *option : {"-device_enable", "-device_enable_cuda"})
    PetscCall(PetscOptionsGetString(nullptr, nullptr, option, mode, sizeof(mode), nullptr));
  PetscCall(PetscStrcasecmp(mode, "none", &disabled));
  *enabled = !disabled && device_count() > 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GetExecutor([[maybe_unused]] bool on_device, Executor *exec) {
  PetscFunctionBegin;
  *exec = Executor::host();
#ifdef PETSC_HAVE_CUDA
  if (on_device) {
    cudaStream_t stream = PetscDefaultCudaStream;
#if PETSC_VERSION_GE(3, 20, 0)
    PetscCall(PetscGetCurrentCUDAStream(&stream));
#endif
    *exec = Executor::device(stream);
  }
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode IsOnDevice([[maybe_unused]] Vec v, bool *on_device) {
  PetscFunctionBegin;
  *on_device = false;
#ifdef PETSC_HAVE_CUDA
  PetscBool is_cuda;
  PetscCall(PetscObjectTypeCompareAny(AsObject(v), &is_cuda, VECSEQCUDA, VECMPICUDA, ""));
  *on_device = is_cuda && !v->boundtocpu;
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

PetscErrorCode VecArray::Get(const Executor &exec, Vec v, Access access) {
  PetscFunctionBegin;
  vec_ = v;
  access_ = access;
  on_device_ = exec.on_device();
  array_ = nullptr;
  if (v) PetscCall(Getters(on_device_)(v, access, &array_));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecArray::Restore() {
  PetscFunctionBegin;
  if (vec_) PetscCall(Restorers(on_device_)(vec_, access_, &array_));
  vec_ = nullptr;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CopyLocal(Vec from, Vec to) {
  bool from_device, to_device;
  Executor exec = Executor::host();
  VecArray source, target;
  PetscInt length;

  PetscFunctionBegin;
  PetscCall(IsOnDevice(from, &from_device));
  PetscCall(IsOnDevice(to, &to_device));
  PetscCall(GetExecutor(from_device || to_device, &exec));
  PetscCall(VecGetLocalSize(from, &length));
  PetscCall(source.Get(from_device ? exec : Executor::host(), from, Access::Read));
  PetscCall(target.Get(to_device ? exec : Executor::host(), to, Access::Write));
  const std::size_t bytes = length * sizeof(Scalar);
  SlantCall(exec.copy(target.data(), source.data(), bytes));
#ifdef PETSC_HAVE_CUDA
  if (from_device != to_device) {
    SlantCall(exec.synchronize());
    PetscCall(to_device ? PetscLogCpuToGpu(PetscLogDouble(bytes)) : PetscLogGpuToCpu(PetscLogDouble(bytes)));
  }
#endif
  PetscCall(target.Restore());
  PetscCall(source.Restore());
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
