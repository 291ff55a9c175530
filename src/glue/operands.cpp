#include "glue/operands.hpp"

#include "glue/log.hpp"

namespace slant {
namespace {

// PETSc's accessors for one kind of memory.
struct Accessors {
  PetscErrorCode (*read)(Vec, const PetscScalar **);
  PetscErrorCode (*write)(Vec, PetscScalar **);
  PetscErrorCode (*update)(Vec, PetscScalar **);

  PetscErrorCode operator()(Vec v, Access access, Scalar **data) const {
    auto *array = reinterpret_cast<PetscScalar *>(*data);
    const PetscErrorCode status = access == Access::Read    ? read(v, const_cast<const PetscScalar **>(&array))
                                  : access == Access::Write ? write(v, &array)
                                                            : update(v, &array);
    *data = reinterpret_cast<Scalar *>(array);
    return status;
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

// After a write, PETSc takes the device's values for the current ones. A read makes them current.
PetscErrorCode TouchOnDevice(Vec v, Access access) {
  Scalar *data = nullptr;

  PetscFunctionBegin;
  PetscCall(Getters(true)(v, access, &data));
  PetscCall(Restorers(true)(v, access, &data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode Operand::Get(const Executor &exec, Vec v, Access access) {
  bool is_there = true;
  PetscInt length;

  PetscFunctionBegin;
  vec_ = nullptr;
  data_ = nullptr;
  if (v && exec.on_device()) PetscCall(IsOnDevice(v, &is_there));
  access_ = access;
  on_device_ = exec.on_device();
  is_mirrored_ = !is_there;
  is_wrapped_ = false;
  if (is_mirrored_) {
    PetscCall(VecGetLocalSize(v, &length));
    if (length > mirror_.size()) SlantCall(wrapper_.reset(); mirror_ = {}; mirror_ = {exec, length});
    data_ = mirror_.data();
  } else if (v) {
    PetscCall(Getters(on_device_)(v, access, &data_));
  }
  vec_ = v;
  if (is_mirrored_ && access != Access::Write) PetscCall(CopyMirror(true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Operand::GetDeviceVec(Vec v, [[maybe_unused]] Access access, Vec *on_device) {
  bool is_there = true;

  PetscFunctionBegin;
  vec_ = nullptr;
  *on_device = v;
  if (v) PetscCall(IsOnDevice(v, &is_there));
  if (is_there) PetscFunctionReturn(PETSC_SUCCESS);
#ifdef PETSC_HAVE_CUDA
  Executor exec = Executor::host();
  PetscInt length, wrapped_length = -1;
  PetscCall(GetExecutor(true, &exec));
  PetscCall(Get(exec, v, access));
  PetscCall(VecGetLocalSize(v, &length));
  if (wrapper_) PetscCall(VecGetLocalSize(wrapper_.get(), &wrapped_length));
  if (wrapped_length != length) {
    PetscCall(VecCreateSeqCUDAWithArray(PETSC_COMM_SELF, 1, length, reinterpret_cast<PetscScalar *>(data_), on_device));
    wrapper_.reset(*on_device);
  }
  *on_device = wrapper_.get();
  is_wrapped_ = true;
  PetscStream stream; // which puts PETSc's work after the mirror's allocation
  PetscCall(stream.Borrow(exec));
  PetscCall(TouchOnDevice(*on_device, Access::Write));
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Operand::CopyMirror(bool to_device) {
  const Executor exec = Executor::device();
  const Access access = to_device ? Access::Read : Access::Write;
  PetscStream stream;
  Scalar *host = nullptr;
  PetscInt length;

  PetscFunctionBegin;
  PetscCall(VecGetLocalSize(vec_, &length));
  const Count bytes = length * Count(sizeof(Scalar));
  PetscCall(stream.Join(exec));
  PetscCall(Getters(false)(vec_, access, &host));
  PetscCall(to_device ? Copy(exec, CopyWay::Up, data_, host, bytes) : Copy(exec, CopyWay::Down, host, data_, bytes));
  PetscCall(Restorers(false)(vec_, access, &host));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Operand::Flush() {
  PetscFunctionBegin;
  if (!vec_ || !is_mirrored_ || access_ == Access::Read) PetscFunctionReturn(PETSC_SUCCESS);
  if (is_wrapped_) PetscCall(TouchOnDevice(wrapper_.get(), Access::Read));
  PetscCall(CopyMirror(false));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Operand::Restore() {
  PetscFunctionBegin;
  PetscCall(Flush());
  const Vec held = std::exchange(vec_, nullptr);
  if (held && !is_mirrored_) PetscCall(Restorers(on_device_)(held, access_, &data_));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Operands::Restore() {
  PetscFunctionBegin;
  for (auto operand = of_.rbegin(); operand != of_.rend(); ++operand) PetscCall(operand->Restore());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CopyLocal(Vec from, Vec to) {
  bool from_device, to_device;
  Executor exec = Executor::host();
  PetscStream stream;
  PetscInt length;

  PetscFunctionBegin;
  PetscCall(IsOnDevice(from, &from_device));
  PetscCall(IsOnDevice(to, &to_device));
  PetscCall(GetExecutor(from_device && to_device, &exec));
  PetscCall(stream.Borrow(exec));
  PetscCall(VecGetLocalSize(from, &length));
  PetscCall(
      Operands().WithArrays(exec, from, nullptr, to, [&](Scalar *source, Scalar *, Scalar *target) -> PetscErrorCode {
        SlantCall(exec.copy(target, source, length * sizeof(Scalar)));
        return PETSC_SUCCESS;
      }));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
