// Loops that are written once and run where their vectors live: on the host, or on PETSc's CUDA stream.
//
//   PetscCall(ForEach(n, LOOP_BODY(PetscInt i, const PetscScalar *in, PetscScalar *out) { out[i] = 2 * in[i]; },
//                     Read{x}, Write{y}));
//
// The first vector decides the place. A file that includes this belongs to a unit of kind LOOPS.
#pragma once

#include "host_device.hpp"
#include "objects.hpp"

#ifdef __CUDACC__
#include <petscdevice_cuda.h>
#elif defined(PETSC_HAVE_CUDA)
#error "put this file in a unit of kind LOOPS"
#endif

#include <type_traits>

// A body copies what it captures, so capture neither `this` nor host pointers. Functions that it calls are HOST_DEVICE.
#define LOOP_BODY [=] HOST_DEVICE

// How a loop uses a vector's local array.
struct Read {
  Vec vec;
};
struct Write { // sets every entry, and reads none first
  Vec vec;
};
struct Update {
  Vec vec;
};

namespace loop_detail {

template <class Value>
struct Accessors {
  PetscErrorCode (*get)(Vec, Value **);
  PetscErrorCode (*restore)(Vec, Value **);
};

#ifdef __CUDACC__
#define LOOP_ACCESSORS(kind)                                                                                           \
  if (on_gpu) return {VecCUDAGet##kind, VecCUDARestore##kind};                                                         \
  return { VecGet##kind, VecRestore##kind }
#else
#define LOOP_ACCESSORS(kind)                                                                                           \
  return { VecGet##kind, VecRestore##kind }
#endif
inline Accessors<const PetscScalar> AccessorsOf(Read, [[maybe_unused]] bool on_gpu) { LOOP_ACCESSORS(ArrayRead); }
inline Accessors<PetscScalar> AccessorsOf(Write, [[maybe_unused]] bool on_gpu) { LOOP_ACCESSORS(ArrayWrite); }
inline Accessors<PetscScalar> AccessorsOf(Update, [[maybe_unused]] bool on_gpu) { LOOP_ACCESSORS(Array); }
#undef LOOP_ACCESSORS

template <class Use>
PetscErrorCode WithArrays(bool, const Use &use) {
  return use();
}

template <class Use, class Access, class... Others>
PetscErrorCode WithArrays(bool on_gpu, const Use &use, Access access, Others... others) {
  const auto accessors = AccessorsOf(access, on_gpu);
  std::conditional_t<std::is_same_v<Access, Read>, const PetscScalar, PetscScalar> *array;
  const auto use_with_array = [&](auto... arrays) { return use(array, arrays...); };

  PetscFunctionBeginUser;
  PetscCall(accessors.get(access.vec, &array));
  PetscCall(WithArrays(on_gpu, use_with_array, others...));
  PetscCall(accessors.restore(access.vec, &array));
  PetscFunctionReturn(kSuccess);
}

#ifdef __CUDACC__
template <class Body, class... Arrays>
__global__ void Kernel(PetscInt n, Body body, Arrays... arrays) {
  const PetscInt64 i = PetscInt64(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n) body(PetscInt(i), arrays...);
}
#endif

template <class Body, class... Arrays>
PetscErrorCode Run([[maybe_unused]] bool on_gpu, PetscInt n, const Body &body, Arrays... arrays) {
  PetscFunctionBeginUser;
#ifdef __CUDACC__
  if (on_gpu && n > 0) {
    constexpr int kBlockSize = 128;
    cudaStream_t stream = PetscDefaultCudaStream;
#if PETSC_VERSION_GE(3, 20, 0)
    PetscCall(PetscGetCurrentCUDAStream(&stream));
#endif
    Kernel<<<unsigned((n - 1) / kBlockSize + 1), kBlockSize, 0, stream>>>(n, body, arrays...);
    PetscCallCUDA(cudaGetLastError());
    PetscFunctionReturn(kSuccess);
  }
#endif
  for (PetscInt i = 0; i < n; ++i) body(i, arrays...);
  PetscFunctionReturn(kSuccess);
}

} // namespace loop_detail

// Calls use(arrays...) with the vectors' arrays where the first one lives, as MatSetValuesCOO() can take them.
template <class Use, class First, class... Others>
PetscErrorCode WithArrays(const Use &use, First first, Others... others) {
  bool on_gpu;

  PetscFunctionBeginUser;
  PetscCall(IsOnGpu(first.vec, &on_gpu));
  PetscCall(loop_detail::WithArrays(on_gpu, use, first, others...));
  PetscFunctionReturn(kSuccess);
}

// Calls body(i, arrays...) for 0 <= i < n: in order on the host, concurrently on the GPU. The vectors are of one type.
template <class Body, class First, class... Others>
PetscErrorCode ForEach(PetscInt n, const Body &body, First first, Others... others) {
  bool on_gpu;
  const auto run = [&](auto... arrays) { return loop_detail::Run(on_gpu, n, body, arrays...); };

  PetscFunctionBeginUser;
  PetscCall(IsOnGpu(first.vec, &on_gpu));
  PetscCall(loop_detail::WithArrays(on_gpu, run, first, others...));
  PetscFunctionReturn(kSuccess);
}
