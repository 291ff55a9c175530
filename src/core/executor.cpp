#include "core/executor.hpp"

#include "core/buffer.hpp"
#include "core/error.hpp"

#ifdef __CUDACC__
#include "core/cuda.hpp"
#include "core/staging.hpp"

#include <cub/device/device_scan.cuh>
#endif

#include <sys/mman.h>

#include <cstring>
#include <limits>
#include <new>
#include <numeric>

namespace slant {
namespace {

constexpr std::align_val_t kCacheLine{64};

constexpr auto kNoCap = std::numeric_limits<std::size_t>::max();

Count allocation_count = 0;
std::size_t device_cap = kNoCap;

constexpr CsrIndex kSaturated = std::numeric_limits<CsrIndex>::max();

// For counts, which are never negative.
struct SaturatingSum {
  SLANT_HD CsrIndex operator()(CsrIndex a, CsrIndex b) const { return a > kSaturated - b ? kSaturated : a + b; }
};

CsrIndex unsaturated(CsrIndex total) {
  if (total < kSaturated) return total;
  throw Error(Error::Cause::TooLarge,
              "a list of " + std::to_string(total) +
                  " entries or more on one rank needs a PETSc with 64-bit indices, or more ranks");
}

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
  ++allocation_count;
#ifdef __CUDACC__
  if (on_device_) {
    Device &device = Device::get();
    const bool fits = device_cap == kNoCap || device.pool_bytes(cudaMemPoolAttrUsedMemCurrent) + bytes <= device_cap;
    if (void *const memory = fits ? device.allocate(bytes) : nullptr) return memory;
    throw out_of_memory(bytes, "GPU");
  }
#endif
  void *const memory = ::operator new(bytes, kCacheLine, std::nothrow);
  if (!memory) throw out_of_memory(bytes, "host");
  prefer_huge_pages(memory, bytes);
  return memory;
}

void Executor::release(void *memory) const noexcept {
  if (!memory) return;
#ifdef __CUDACC__
  if (on_device_) {
    // A destructor cannot throw. A failure stays as CUDA's last error, which the next launch reports.
    (void)cudaFreeAsync(memory, current_stream());
    return;
  }
#endif
  ::operator delete(memory, kCacheLine);
}

void *Executor::allocate_pinned(std::size_t bytes) const {
#ifdef __CUDACC__
  if (on_device_) {
    ++allocation_count;
    return Device::get().pinned().allocate(bytes);
  }
#endif
  return allocate(bytes);
}

void Executor::release_pinned(void *memory, [[maybe_unused]] std::size_t bytes) const noexcept {
#ifdef __CUDACC__
  if (on_device_) return Device::get().pinned().deallocate(memory, bytes);
#endif
  release(memory);
}

void Executor::zero(void *memory, std::size_t bytes) const {
  if (bytes == 0) return;
#ifdef __CUDACC__
  if (on_device_) return SLANT_CUDA(cudaMemsetAsync(memory, 0, bytes, current_stream()));
#endif
  std::memset(memory, 0, bytes);
}

void Executor::copy(void *to, const void *from, std::size_t bytes) const {
  if (bytes == 0) return;
#ifdef __CUDACC__
  if (on_device_) return SLANT_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, current_stream()));
#endif
  std::memcpy(to, from, bytes);
}

void Executor::upload(void *to, const void *from, std::size_t bytes) const {
#ifdef __CUDACC__
  if (on_device_) return staged_copy(to, from, bytes, cudaMemcpyHostToDevice);
#endif
  copy(to, from, bytes);
}

void Executor::download(void *to, const void *from, std::size_t bytes) const {
#ifdef __CUDACC__
  if (on_device_) return staged_copy(to, from, bytes, cudaMemcpyDeviceToHost);
#endif
  copy(to, from, bytes);
}

void Executor::synchronize() const {
#ifdef __CUDACC__
  if (on_device_) SLANT_CUDA(cudaStreamSynchronize(current_stream()));
#endif
}

CsrIndex Executor::exclusive_scan(CsrIndex *counts, Count n) const {
  zero(counts + n, sizeof(CsrIndex));
#ifdef __CUDACC__
  if (on_device_) {
    run_cub(*this, "scan", [&](void *scratch, std::size_t &bytes) {
      return cub::DeviceScan::ExclusiveScan(scratch, bytes, counts, counts, SaturatingSum{}, CsrIndex(0), n + 1,
                                            current_stream());
    });
    return unsaturated(fetch(*this, counts + n));
  }
#endif
  std::exclusive_scan(counts, counts + n + 1, counts, CsrIndex(0), SaturatingSum{});
  return unsaturated(counts[n]);
}

#ifdef __CUDACC__
BorrowedStream::BorrowedStream(void *stream) : before_(current_stream()) {
  SLANT_CUDA(Device::get().switch_to(static_cast<cudaStream_t>(stream)));
}

BorrowedStream::~BorrowedStream() {
  (void)Device::get().switch_to(static_cast<cudaStream_t>(before_));
} // as in release()

PinnedRange::PinnedRange(const Executor &exec, const void *memory, std::size_t bytes) {
  if (!exec.on_device()) return;
  void *const start = const_cast<void *>(memory);
  if (cudaHostRegister(start, bytes, cudaHostRegisterDefault) == cudaSuccess) pinned_ = start;
  else (void)cudaGetLastError(); // the copies are only slower then
}

PinnedRange::~PinnedRange() {
  if (pinned_) (void)cudaHostUnregister(pinned_); // as in release()
}

PoolTrimmer::~PoolTrimmer() {
  if (Device *const device = Device::find()) device->trim(device->total_bytes() / 16);
}
#else
BorrowedStream::BorrowedStream(void *stream) : before_(stream) {}
BorrowedStream::~BorrowedStream() { (void)before_; }
PinnedRange::PinnedRange(const Executor &, const void *, std::size_t) {}
PinnedRange::~PinnedRange() { (void)pinned_; }
PoolTrimmer::~PoolTrimmer() = default;
#endif

MemoryCap::MemoryCap(std::size_t bytes) : before_(std::exchange(device_cap, bytes)) {}
MemoryCap::~MemoryCap() { device_cap = before_; }

MemoryUse memory_use() {
#ifdef __CUDACC__
  if (Device *const device = Device::find()) {
    const Count bytes = device->pool_bytes(cudaMemPoolAttrUsedMemCurrent);
    return {allocation_count, bytes, std::max(bytes, device->pool_bytes(cudaMemPoolAttrUsedMemHigh)),
            device->pool_bytes(cudaMemPoolAttrReservedMemCurrent)};
  }
#endif
  return {allocation_count, 0, 0, 0};
}

} // namespace slant
