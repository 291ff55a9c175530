// PETSc objects that are destroyed with their owner, also when an error returns early.
#pragma once

#include <petscksp.h>

#include <utility>

template <class Handle, PetscErrorCode (*Destroy)(Handle *)>
class Owned {
public:
  Owned() = default;
  Owned(Owned &&other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Owned &operator=(Owned &&other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() { PetscCallVoid(Destroy(&handle_)); }

  operator Handle() const { return handle_; }
  // For the call that creates the object.
  Handle *address() { return &handle_; }

private:
  Handle handle_ = nullptr;
};

using OwnedVec = Owned<Vec, VecDestroy>;
using OwnedMat = Owned<Mat, MatDestroy>;
using OwnedKSP = Owned<KSP, KSPDestroy>;
