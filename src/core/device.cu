#include "core/device.hpp"

#include "core/cuda.hpp"

#include <limits>

namespace slant {
namespace {

Device *instance = nullptr; // never destroyed, since PETSc's objects may outlive any static

__global__ void empty_kernel() {}

// Code for a GPU before Hopper cannot wait, wherever it runs. Graphs can hold such launches from CUDA 12.3 on.
bool can_start_kernels_early() {
  cudaFuncAttributes compiled;
  SLANT_CUDA(cudaFuncGetAttributes(&compiled, empty_kernel));
  return compiled.ptxVersion >= 90 && CUDART_VERSION >= 12030;
}

} // namespace

Device &Device::get() {
  if (!instance) instance = new Device;
  return *instance;
}

Device *Device::find() { return instance; }

Device::Device() {
  std::size_t free_bytes;
  SLANT_CUDA(cudaGetDevice(&ordinal_));
  SLANT_CUDA(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, ordinal_));
  SLANT_CUDA(cudaMemGetInfo(&free_bytes, &total_bytes_));
  SLANT_CUDA(cudaStreamCreate(&own_stream_));
  SLANT_CUDA(cudaEventCreateWithFlags(&junction_, cudaEventDisableTiming));
  stream_ = own_stream_;
  starts_kernels_early_ = can_start_kernels_early();

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, ordinal_};
  auto never = std::numeric_limits<std::uint64_t>::max();
  SLANT_CUDA(cudaMemPoolCreate(&pool_, &properties));
  SLANT_CUDA(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &never));

  constexpr std::size_t kTicketBytes = ReductionScratch::kMostGroups * sizeof(unsigned);
  SLANT_CUDA(cudaMalloc(&scratch_.partials, ReductionScratch::kBytes));
  SLANT_CUDA(cudaMalloc(&scratch_.tickets, kTicketBytes));
  SLANT_CUDA(cudaMemsetAsync(scratch_.tickets, 0, kTicketBytes, stream_));
}

// Slant's stream is a blocking one, so CUDA itself keeps it in order with the null stream, which is PETSc's default.
cudaError_t Device::switch_to(cudaStream_t stream) noexcept {
  const auto is_ordered = [&](cudaStream_t other) { return !other || other == own_stream_; };
  const cudaStream_t before = std::exchange(stream_, stream);
  if (before == stream || (is_ordered(before) && is_ordered(stream))) return cudaSuccess;
  const cudaError_t status = cudaEventRecord(junction_, before);
  return status == cudaSuccess ? cudaStreamWaitEvent(stream, junction_) : status;
}

void *Device::allocate(std::size_t bytes) {
  const auto attempt = [&]() -> void * {
    void *memory = nullptr;
    const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, pool_, stream_);
    if (status == cudaErrorMemoryAllocation) (void)cudaGetLastError(); // or the next launch would report it
    else check_cuda(status, "cudaMallocFromPoolAsync");
    return status == cudaSuccess ? memory : nullptr;
  };
  if (void *const memory = attempt()) return memory;

  // PETSc has the default pool keep all that it frees.
  cudaMemPool_t default_pool;
  SLANT_CUDA(cudaDeviceSynchronize());
  SLANT_CUDA(cudaDeviceGetDefaultMemPool(&default_pool, ordinal_));
  for (const cudaMemPool_t pool : {pool_, default_pool}) SLANT_CUDA(cudaMemPoolTrimTo(pool, 0));
  return attempt();
}

// A failure stays as CUDA's last error, which the next launch reports.
void Device::trim(std::size_t spare_bytes) noexcept {
  std::uint64_t used = 0, reserved = 0;
  if (cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrUsedMemCurrent, &used) == cudaSuccess &&
      cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &reserved) == cudaSuccess &&
      reserved > used + spare_bytes && cudaStreamSynchronize(stream_) == cudaSuccess)
    (void)cudaMemPoolTrimTo(pool_, used + spare_bytes);
}

Count Device::pool_bytes(cudaMemPoolAttr which) {
  std::uint64_t bytes, zero = 0;
  SLANT_CUDA(cudaStreamSynchronize(stream_));
  SLANT_CUDA(cudaMemPoolGetAttribute(pool_, which, &bytes));
  if (which == cudaMemPoolAttrUsedMemHigh) SLANT_CUDA(cudaMemPoolSetAttribute(pool_, which, &zero));
  return Count(bytes);
}

int Device::resident_blocks(const void *kernel, int threads) {
  int &each = resident_blocks_[kernel];
  if (each == 0) SLANT_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, 0));
  return each * multiprocessors_;
}

// CUDA aligns its allocations for less than a pool may ask. The true address is kept just before the aligned one.
void *Device::PinnedMemory::do_allocate(std::size_t bytes, std::size_t alignment) {
  void *pages = nullptr;
  std::size_t room = bytes + alignment;
  SLANT_CUDA(cudaMallocHost(&pages, sizeof(void *) + room));
  void *memory = static_cast<void **>(pages) + 1;
  static_cast<void **>(std::align(alignment, bytes, memory, room))[-1] = pages;
  return memory;
}

void Device::PinnedMemory::do_deallocate(void *memory, std::size_t, std::size_t) {
  (void)cudaFreeHost(static_cast<void **>(memory)[-1]); // as in trim()
}

} // namespace slant
