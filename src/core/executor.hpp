// Where data lives and work runs: the host, or one CUDA stream.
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
  static Executor host() { return {false, nullptr}; }
  static Executor device(void *stream) { return {true, stream}; }

  bool on_device() const { return on_device_; }
  void *stream() const { return stream_; }
  bool operator==(const Executor &other) const { return on_device_ == other.on_device_ && stream_ == other.stream_; }
  bool operator!=(const Executor &other) const { return !(*this == other); }

  // Uninitialised memory, aligned for any vector load. The error on failure states the size.
  void *allocate(std::size_t bytes) const;
  void release(void *memory) const noexcept;
  // Host memory that this executor's kernels can write.
  void *allocate_pinned(std::size_t bytes) const;
  void release_pinned(void *memory) const noexcept;
  void zero(void *memory, std::size_t bytes) const;

  // Either side may be host memory. The copy is queued like any other work.
  void copy(void *to, const void *from, std::size_t bytes) const;
  // Waits for all queued work.
  void synchronize() const;

  // Replaces counts[0..n] by the sums of the counts before each, and returns counts[n], the total.
  CsrIndex exclusive_scan(CsrIndex *counts, Count n) const;

private:
  Executor(bool on_device, void *stream) : on_device_(on_device), stream_(stream) {}

  bool on_device_;
  void *stream_;
};

// Calls device::kernel(exec, ...) or host::kernel(...), as the executor says.
#ifdef SLANT_HAVE_CUDA
#define SLANT_RUN(exec, kernel, ...)                                                                                   \
  ((exec).on_device() ? device::kernel(exec, __VA_ARGS__) : host::kernel(__VA_ARGS__))
#else
#define SLANT_RUN(exec, kernel, ...) host::kernel(__VA_ARGS__)
#endif

// Zero in a build without CUDA, and where the driver is missing.
int device_count();

} // namespace slant
