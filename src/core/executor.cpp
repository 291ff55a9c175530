#include "core/executor.hpp"

#include "core/buffer.hpp"
#include "core/error.hpp"

#ifdef __CUDACC__
#include "core/cuda.hpp"

#include <cub/device/device_scan.cuh>
#endif

#include <sys/mman.h>

#include <cstring>
#include <new>
#include <numeric>

namespace slant {
namespace {

constexpr std::align_val_t kCacheLine{64};

Error out_of_memory(std::size_t bytes, const char *where) {
  return {Error::Cause::OutOfMemory, "cannot allocate " + std::to_string(bytes) + " bytes of " + where + " memory"};
}

// Streaming a large array through small pages spends much of its time on page walks. This is only advice.
void prefer_huge_pages([[maybe_unused]] void *memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = std::size_t(2) << 20;
  if (std::align(kHugePage, kHugePage, memory, bytes)) madvise(memory, bytes - bytes % kHugePage, MADV_HUGEPAGE);
#endif
}

} // namespace

void *Executor::allocate(std::size_t bytes) const {
  if (bytes == 0) return nullptr;
  void *memory = nullptr;
#ifdef __CUDACC__
  if (on_device_) {
    const cudaError_t status = cudaMallocAsync(&memory, bytes, stream_of(*this));
    if (status == cudaErrorMemoryAllocation) {
      (void)cudaGetLastError(); // or the next launch would report this failure as its own
      throw out_of_memory(bytes, "GPU");
    }
    check_cuda(status, "cudaMallocAsync");
    return memory;
  }
#endif
  memory = ::operator new(bytes, kCacheLine, std::nothrow);
  if (!memory) throw out_of_memory(bytes, "host");
  prefer_huge_pages(memory, bytes);
  return memory;
}

void Executor::release(void *memory) const noexcept {
  if (!memory) return;
#ifdef __CUDACC__
  if (on_device_) {
    // A destructor cannot throw. A failure stays as CUDA's last error, which the next launch reports.
    (void)cudaFreeAsync(memory, stream_of(*this));
    return;
  }
#endif
  ::operator delete(memory, kCacheLine);
}

void *Executor::allocate_pinned(std::size_t bytes) const {
#ifdef __CUDACC__
  if (on_device_) {
    void *memory = nullptr;
    SLANT_CUDA(cudaMallocHost(&memory, bytes));
    return memory;
  }
#endif
  return allocate(bytes);
}

void Executor::release_pinned(void *memory) const noexcept {
#ifdef __CUDACC__
  if (on_device_) return (void)cudaFreeHost(memory); // as in release()
#endif
  release(memory);
}

void Executor::zero(void *memory, std::size_t bytes) const {
  if (bytes == 0) return;
#ifdef __CUDACC__
  if (on_device_) return SLANT_CUDA(cudaMemsetAsync(memory, 0, bytes, stream_of(*this)));
#endif
  std::memset(memory, 0, bytes);
}

void Executor::copy(void *to, const void *from, std::size_t bytes) const {
  if (bytes == 0) return;
#ifdef __CUDACC__
  if (on_device_) return SLANT_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_of(*this)));
#endif
  std::memcpy(to, from, bytes);
}

void Executor::synchronize() const {
#ifdef __CUDACC__
  if (on_device_) SLANT_CUDA(cudaStreamSynchronize(stream_of(*this)));
#endif
}

CsrIndex Executor::exclusive_scan(CsrIndex *counts, Count n) const {
  zero(counts + n, sizeof(CsrIndex));
#ifdef __CUDACC__
  if (on_device_) {
    run_cub(*this, "scan", [&](void *scratch, std::size_t &bytes) {
      return cub::DeviceScan::ExclusiveSum(scratch, bytes, counts, counts, n + 1, stream_of(*this));
    });
    return fetch(*this, counts + n);
  }
#endif
  std::exclusive_scan(counts, counts + n + 1, counts, CsrIndex(0));
  return counts[n];
}

int device_count() {
#ifdef __CUDACC__
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  (void)cudaGetLastError();
#endif
  return 0;
}

} // namespace slant
