// Vectors where the work is. One that lives on the host gets a mirror on the GPU, which is kept for the next use.
#pragma once

#include "core/buffer.hpp"
#include "glue/location.hpp"

#include <array>

namespace slant {

enum class Access { Read, Write, Update };

class Operand {
public:
  // The local values of v in the executor's memory. A null vector gives a null array.
  PetscErrorCode Get(const Executor &exec, Vec v, Access access);
  // A CUDA vector with those values. Stock CUDA operations take any vector for one, and outside debug builds they
  // then give wrong results without a word.
  PetscErrorCode GetDeviceVec(Vec v, Access access, Vec *on_device);
  // Brings a mirrored vector up to date, and keeps the mirror.
  PetscErrorCode Flush();
  // Does nothing if nothing is held.
  PetscErrorCode Restore();

  Scalar *data() const { return data_; }
  bool is_mirrored() const { return is_mirrored_; }
  bool was_mirrored() const { return mirror_.size() > 0; }

private:
  PetscErrorCode CopyMirror(bool to_device);

  Vec vec_ = nullptr;
  Access access_ = Access::Read;
  bool on_device_ = false, is_mirrored_ = false, is_wrapped_ = false;
  Scalar *data_ = nullptr;
  Buffer<Scalar> mirror_;
  OwnedVec wrapper_; // of the mirror
};

// The vectors of an operation(first, second, result). Any may be null. `result` is only written, unless it is `second`.
class Operands {
public:
  template <class Operation>
  PetscErrorCode WithArrays(const Executor &exec, Vec first, Vec second, Vec result, const Operation &operation) {
    const bool updates = second == result;

    PetscFunctionBegin;
    PetscCall(of_[0].Get(exec, first, Access::Read));
    PetscCall(of_[1].Get(exec, updates ? nullptr : second, Access::Read));
    PetscCall(of_[2].Get(exec, result, updates ? Access::Update : Access::Write));
    PetscCall(operation(of_[0].data(), of_[updates ? 2 : 1].data(), of_[2].data()));
    PetscCall(Restore());
    PetscFunctionReturn(PETSC_SUCCESS);
  }

  template <class Operation>
  PetscErrorCode WithVecs(bool on_device, Vec first, Vec second, Vec result, const Operation &operation) {
    const bool updates = second == result;

    PetscFunctionBegin;
    if (!on_device) PetscFunctionReturn(operation(first, second, result));
    PetscCall(of_[0].GetDeviceVec(first, Access::Read, &first));
    PetscCall(of_[1].GetDeviceVec(updates ? nullptr : second, Access::Read, &second));
    PetscCall(of_[2].GetDeviceVec(result, updates ? Access::Update : Access::Write, &result));
    PetscCall(operation(first, updates ? result : second, result));
    PetscCall(Restore());
    PetscFunctionReturn(PETSC_SUCCESS);
  }

  bool were_mirrored() const { return of_[0].was_mirrored() || of_[1].was_mirrored() || of_[2].was_mirrored(); }

private:
  PetscErrorCode Restore();

  std::array<Operand, 3> of_;
};

// Copies between vectors of the same local length, whatever their communicators and wherever they are.
PetscErrorCode CopyLocal(Vec from, Vec to);

} // namespace slant
