// PETSc's headers, its differences between 3.18 and 3.26, and the boundary that exceptions do not cross.
#pragma once

#include "core/error.hpp"
#include "core/types.hpp"

#include <petsc/private/petscimpl.h>
#include <petscksp.h>

#include <memory>
#include <new>
#include <type_traits>

#if PETSC_VERSION_LT(3, 18, 0)
#error "Slant needs PETSc 3.18 or later"
#endif
#if PETSC_VERSION_LT(3, 19, 0)
#define PETSC_SUCCESS 0
#endif

// Only a debug PETSc has this stack. Without it the library must still load, to say so; see abi.cpp.
#if PetscDefined(USE_DEBUG) && !PetscDefined(HAVE_THREADSAFETY)
#define SLANT_USES_PETSC_STACK
#pragma weak petscstack
#endif

// Runs C++ statements, and turns what they throw into a PETSc error.
#define SlantCall(...)                                                                                                 \
  do {                                                                                                                 \
    try {                                                                                                              \
      __VA_ARGS__;                                                                                                     \
    } catch (const std::exception &error_) {                                                                           \
      SETERRQ(PETSC_COMM_SELF, ::slant::ErrorCodeOf(error_), "%s", error_.what());                                     \
    }                                                                                                                  \
  } while (0)

namespace slant {

static_assert(sizeof(Scalar) == sizeof(PetscScalar) && sizeof(CsrIndex) == sizeof(PetscInt));

inline constexpr bool kPetscHasCuda = PetscDefined(HAVE_CUDA);

#if PETSC_VERSION_LT(3, 23, 0)
using OptionItems = PetscOptionItems *;
#else
using OptionItems = PetscOptionItems;
#endif

// A PETSc error on its way through plans that have called back into the glue.
class PetscFailure : public std::runtime_error {
public:
  PetscFailure(PetscErrorCode code, const std::string &message) : std::runtime_error(message), code_(code) {}
  PetscErrorCode code() const { return code_; }

private:
  PetscErrorCode code_;
};

inline void ThrowOnError(PetscErrorCode status) {
  if (status != PETSC_SUCCESS) throw PetscFailure(status, "Communication between the ranks has failed");
}

inline PetscErrorCode ErrorCodeOf(const std::exception &error) {
  if (const auto *petscs = dynamic_cast<const PetscFailure *>(&error)) return petscs->code();
  if (const auto *own = dynamic_cast<const Error *>(&error)) {
    if (own->cause() == Error::Cause::Device) return PETSC_ERR_GPU;
    return own->cause() == Error::Cause::OutOfMemory ? PETSC_ERR_MEM : PETSC_ERR_ARG_OUTOFRANGE;
  }
  return dynamic_cast<const std::bad_alloc *>(&error) ? PETSC_ERR_MEM : PETSC_ERR_LIB;
}

template <class Handle>
PetscObject AsObject(Handle handle) {
  return reinterpret_cast<PetscObject>(handle);
}

struct VecDeleter {
  void operator()(Vec v) const { PetscCallVoid(VecDestroy(&v)); }
};
using OwnedVec = std::unique_ptr<std::remove_pointer_t<Vec>, VecDeleter>;

struct MatDeleter {
  void operator()(Mat A) const { PetscCallVoid(MatDestroy(&A)); }
};
using OwnedMat = std::unique_ptr<std::remove_pointer_t<Mat>, MatDeleter>;

struct KspDeleter {
  void operator()(KSP ksp) const { PetscCallVoid(KSPDestroy(&ksp)); }
};
using OwnedKsp = std::unique_ptr<std::remove_pointer_t<KSP>, KspDeleter>;

// How a preconditioner that has failed tells the solver.
inline PetscErrorCode FillWithInfinity(Vec v) {
  PetscFunctionBegin;
#if PETSC_VERSION_LT(3, 22, 0)
  PetscCall(VecSetInf(v));
  PetscCall(PetscObjectStateIncrease(AsObject(v))); // or an earlier norm would be reused
#else
  PetscCall(VecFlag(v, 1));
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Whether PCSetDiagonalScale() was called, which 3.26 no longer has.
inline PetscErrorCode HasDiagonalScale([[maybe_unused]] PC pc, bool *has) {
  PetscBool is_scaled = PETSC_FALSE;

  PetscFunctionBegin;
#if PETSC_VERSION_LT(3, 26, 0)
  PetscCall(PCGetDiagonalScale(pc, &is_scaled));
#endif
  *has = is_scaled;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Makes `object` the owner of `value`, under `name`.
template <class T>
PetscErrorCode Compose(PetscObject object, const char *name, std::unique_ptr<T> value) {
  PetscContainer container;

  PetscFunctionBegin;
  PetscCall(PetscContainerCreate(PETSC_COMM_SELF, &container));
  PetscCall(PetscContainerSetPointer(container, value.release()));
#if PETSC_VERSION_LT(3, 23, 0)
  PetscCall(PetscContainerSetUserDestroy(container, [](void *owned) -> PetscErrorCode {
    delete static_cast<T *>(owned);
    return PETSC_SUCCESS;
  }));
#else
  PetscCall(PetscContainerSetCtxDestroy(container, [](auto address) -> PetscErrorCode {
    delete static_cast<T *>(*static_cast<void **>(address));
    return PETSC_SUCCESS;
  }));
#endif
  PetscCall(PetscObjectCompose(object, name, AsObject(container)));
  PetscCall(PetscContainerDestroy(&container));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Null if nothing is composed under `name`.
template <class T>
PetscErrorCode Query(PetscObject object, const char *name, T **value) {
  PetscObject container;
  void *pointer = nullptr;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery(object, name, &container));
  if (container) PetscCall(PetscContainerGetPointer(reinterpret_cast<PetscContainer>(container), &pointer));
  *value = static_cast<T *>(pointer);
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
