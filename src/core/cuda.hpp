// Checked CUDA calls and launches, for files that nvcc compiles.
#pragma once

#include "core/buffer.hpp"
#include "core/device.hpp"
#include "core/error.hpp"

namespace slant {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kFullWarp = 0xffffffffU;

// For launch bounds: the blocks that a multiprocessor should hold, or as many as it can. Turing's holds 1,024 threads,
// and the others' at least 1,536, which no kernel exceeds.
constexpr int resident_blocks([[maybe_unused]] int block_size, int wanted) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 750
  if (block_size * wanted > 1024) return 1024 / block_size;
#endif
  return wanted;
}

inline void check_cuda(cudaError_t status, const char *call) {
  if (status != cudaSuccess) throw Error(Error::Cause::Device, std::string(call) + ": " + cudaGetErrorString(status));
}
#define SLANT_CUDA(call) ::slant::check_cuda((call), #call)

inline cudaStream_t current_stream() { return Device::get().stream(); }

// Calls a CUB algorithm(scratch, bytes) as CUB wants it: once to learn the size of the scratch, and once to run.
template <class Algorithm>
void run_cub(const Executor &exec, const char *name, const Algorithm &algorithm) {
  std::size_t bytes = 0;
  check_cuda(algorithm(nullptr, bytes), name);
  check_cuda(algorithm(Buffer<char>(exec, Count(bytes)).data(), bytes), name);
}

// Runs kernel on at least `threads` threads, in whole blocks. It may start before the one ahead of it has ended, which
// hides most of a launch, so it must begin with await_earlier_kernels().
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), Count threads, int block_size, const Arguments &...arguments) {
  if (threads == 0) return;
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{
      unsigned(ceil_div(threads, block_size)),       unsigned(block_size), 0, current_stream(), &early,
      unsigned(Device::get().starts_kernels_early())};
  (void)cudaLaunchKernelEx(&config, kernel, arguments...); // its failure is the last error, as a destructor's is
  check_cuda(cudaGetLastError(), "kernel launch");
}

// Also lets the next kernel start, and wait in its turn.
__device__ inline void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

__device__ inline Count thread_index() { return Count(blockIdx.x) * blockDim.x + threadIdx.x; }
__device__ inline Count thread_count() { return Count(gridDim.x) * blockDim.x; }

// The value of the lane whose number differs from this one's in the given bits.
template <class T>
__device__ T exchange_lanes(unsigned mask, T value, int bits) {
  return __shfl_xor_sync(mask, value, bits);
}
template <class T>
__device__ Complex<T> exchange_lanes(unsigned mask, Complex<T> value, int bits) {
  return {__shfl_xor_sync(mask, value.re, bits), __shfl_xor_sync(mask, value.im, bits)};
}

// Loads data that another block of the running kernel wrote, past this multiprocessor's cache.
template <class T>
__device__ T load_fresh(const T *address) {
  return __ldcg(address);
}
template <class T>
__device__ Complex<T> load_fresh(const Complex<T> *address) {
  return {__ldcg(&address->re), __ldcg(&address->im)};
}

// Loads data that is read once, so that it does not push reused data out of the caches.
template <class T>
__device__ T load_once(const T *address) {
  return __ldcs(address);
}
template <class T>
__device__ Complex<T> load_once(const Complex<T> *address) {
  return load_early(address); // the second half comes from the line that the first half fetched
}

} // namespace slant
