// Where data lives and work runs: the host, or this process's GPU. Work on the GPU is queued, and runs in order.
#pragma once

#include "core/types.hpp"

#include <cstddef>

namespace slant {

#ifdef SLANT_HAVE_CUDA
inline constexpr bool kHaveDevice = true;
#else
inline constexpr bool kHaveDevice = false;
#endif

class Executor {
public:
  static Executor host() { return Executor(false); }
  static Executor device() { return Executor(true); }

  bool on_device() const { return on_device_; }
  bool operator==(const Executor &other) const { return on_device_ == other.on_device_; }
  bool operator!=(const Executor &other) const { return !(*this == other); }

  // Uninitialised memory, aligned for any vector load. The error on failure states the size.
  void *allocate(std::size_t bytes) const;
  void release(void *memory) const noexcept;
  // Host memory that this executor's kernels can write.
  void *allocate_pinned(std::size_t bytes) const;
  void release_pinned(void *memory, std::size_t bytes) const noexcept;
  void zero(void *memory, std::size_t bytes) const;

  // Either side may be host memory. The copy is queued like any other work.
  void copy(void *to, const void *from, std::size_t bytes) const;
  // Between the host's ordinary memory and this executor's. These wait, and are quicker than copy() for large arrays.
  void upload(void *to, const void *from, std::size_t bytes) const;
  void download(void *to, const void *from, std::size_t bytes) const;
  // Waits for all queued work.
  void synchronize() const;

  // Replaces counts[0..n] by the sums of the counts before each, and returns counts[n], the total. Throws if
  // CsrIndex cannot hold that.
  CsrIndex exclusive_scan(CsrIndex *counts, Count n) const;

private:
  explicit Executor(bool on_device) : on_device_(on_device) {}

  bool on_device_;
};

// While it lives, work on the GPU is queued on another CUDA stream than Slant's own. Both stay in order.
class BorrowedStream {
public:
  explicit BorrowedStream(void *stream);
  BorrowedStream(const BorrowedStream &) = delete;
  BorrowedStream &operator=(const BorrowedStream &) = delete;
  ~BorrowedStream();

private:
  void *before_ = nullptr;
};

// As the first member of an object, it gives the object's memory back to the GPU in the end. The pool keeps a little
// for the next object, since the driver takes longer to map memory than most setups take.
struct PoolTrimmer {
  PoolTrimmer() = default;
  PoolTrimmer(const PoolTrimmer &) = delete;
  PoolTrimmer &operator=(const PoolTrimmer &) = delete;
  ~PoolTrimmer(); // NOLINT(performance-trivially-destructible): only without CUDA
};

// While it lives, the GPU copies to and from this memory of the host directly, if the driver allows that.
class PinnedRange {
public:
  PinnedRange(const Executor &exec, const void *memory, std::size_t bytes);
  PinnedRange(const PinnedRange &) = delete;
  PinnedRange &operator=(const PinnedRange &) = delete;
  ~PinnedRange();

private:
  void *pinned_ = nullptr;
};

// While it lives, Slant's arrays on the GPU may take at most so many bytes.
class MemoryCap {
public:
  explicit MemoryCap(std::size_t bytes);
  MemoryCap(const MemoryCap &) = delete;
  MemoryCap &operator=(const MemoryCap &) = delete;
  ~MemoryCap();

private:
  std::size_t before_;
};

struct MemoryUse {
  Count allocations; // so far, on either executor
  Count device_bytes, device_peak_bytes, device_reserved_bytes;
};
// Waits for queued work. The peak is that since the last call.
MemoryUse memory_use();

// Calls device::kernel(...) or host::kernel(...), as the executor says.
#ifdef SLANT_HAVE_CUDA
#define SLANT_RUN(exec, kernel, ...) ((exec).on_device() ? device::kernel(__VA_ARGS__) : host::kernel(__VA_ARGS__))
#else
#define SLANT_RUN(exec, kernel, ...) host::kernel(__VA_ARGS__)
#endif

} // namespace slant
