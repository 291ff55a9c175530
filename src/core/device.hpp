// Slant's share of this process's GPU, for files that nvcc compiles. Others reach it through an Executor.
#pragma once

#include "core/executor.hpp"

#include <cuda_runtime.h>

#include <memory_resource>
#include <unordered_map>

namespace slant {

// Where the blocks of a kernel leave their partial results. All of Slant's work runs in order, so one serves all.
struct ReductionScratch {
  static constexpr int kBytes = 1 << 19, kMostGroups = 64;

  void *partials;
  unsigned *tickets; // one for each group; zero between kernels
};

class Device {
public:
  // The GPU that is current at the first call.
  static Device &get();
  // Null before that.
  static Device *find();

  int ordinal() const { return ordinal_; }
  cudaStream_t stream() const { return stream_; }
  // Queues later work on `stream`, after all work so far.
  cudaError_t switch_to(cudaStream_t stream) noexcept;

  // Null if the GPU is full.
  void *allocate(std::size_t bytes);
  void trim(std::size_t spare_bytes) noexcept;
  std::size_t total_bytes() const { return total_bytes_; }
  // Reading the peak resets it.
  Count pool_bytes(cudaMemPoolAttr which);
  std::pmr::memory_resource &pinned() { return pinned_; }

  ReductionScratch scratch() const { return scratch_; }
  int multiprocessors() const { return multiprocessors_; }
  // The blocks of a kernel that run at once.
  int resident_blocks(const void *kernel, int threads);
  // By CUDA's programmatic dependent launch.
  bool starts_kernels_early() const { return starts_kernels_early_; }

private:
  class PinnedMemory : public std::pmr::memory_resource {
    void *do_allocate(std::size_t bytes, std::size_t alignment) override;
    void do_deallocate(void *memory, std::size_t bytes, std::size_t alignment) override;
    bool do_is_equal(const memory_resource &other) const noexcept override { return this == &other; }
  };

  Device();

  int ordinal_ = 0, multiprocessors_ = 0;
  bool starts_kernels_early_ = false;
  std::size_t total_bytes_ = 0;
  cudaStream_t own_stream_ = nullptr, stream_ = nullptr;
  cudaEvent_t junction_ = nullptr;
  cudaMemPool_t pool_ = nullptr;
  ReductionScratch scratch_{};
  std::unordered_map<const void *, int> resident_blocks_;
  PinnedMemory pinned_pages_;
  std::pmr::unsynchronized_pool_resource pinned_{&pinned_pages_}; // pinning takes longer than a small solve
};

} // namespace slant
