#include "core/staging.hpp"

#include "core/cuda.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <future>

namespace slant {
namespace {

constexpr std::size_t kChunkBytes = 2 << 20, kMostLanes = 8;
constexpr std::size_t kLeastBytesOfLane = 2 << 20;

// One thread's way to the GPU.
struct Lane {
  char *pinned;
  cudaStream_t stream;

  void pass(char *to, const char *from, std::size_t bytes, cudaMemcpyKind kind) const {
    const bool is_upload = kind == cudaMemcpyHostToDevice;
    if (is_upload) std::memcpy(pinned, from, bytes);
    SLANT_CUDA(cudaMemcpyAsync(is_upload ? to : pinned, is_upload ? pinned : from, bytes, kind, stream));
    SLANT_CUDA(cudaStreamSynchronize(stream));
    if (!is_upload) std::memcpy(to, pinned, bytes);
  }
};

std::vector<Lane> open_lanes() {
  cpu_set_t cores;
  const std::size_t allowed = sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
  std::vector<Lane> lanes(std::min(allowed, kMostLanes));
  char *pinned;
  SLANT_CUDA(cudaMallocHost(&pinned, lanes.size() * kChunkBytes));
  for (Lane &lane : lanes) {
    lane.pinned = std::exchange(pinned, pinned + kChunkBytes);
    SLANT_CUDA(cudaStreamCreateWithFlags(&lane.stream, cudaStreamNonBlocking));
  }
  return lanes;
}

void copy_in_lanes(char *to, const char *from, std::size_t bytes, cudaMemcpyKind kind, std::size_t most_lanes) {
  static const std::vector<Lane> lanes = open_lanes(); // kept, like the Device
  const std::size_t chunk = std::min(kChunkBytes, bytes / (2 * std::min(lanes.size(), most_lanes)));
  std::atomic<std::size_t> taken = 0;
  const auto work = [&, ordinal = Device::get().ordinal()](const Lane &lane) {
    SLANT_CUDA(cudaSetDevice(ordinal));
    for (std::size_t at; (at = taken.fetch_add(chunk)) < bytes;)
      lane.pass(to + at, from + at, std::min(chunk, bytes - at), kind);
  };
  std::vector<std::future<void>> others;
  for (std::size_t k = 1; k < std::min(lanes.size(), most_lanes); ++k)
    others.push_back(std::async(std::launch::async, work, lanes[k]));
  work(lanes.front());
  for (auto &other : others) other.get();
}

} // namespace

void staged_copy(void *to, const void *from, std::size_t bytes, cudaMemcpyKind kind) {
  const std::size_t useful_lanes = bytes / kLeastBytesOfLane;
  if (bytes > 0 && useful_lanes < 2) SLANT_CUDA(cudaMemcpyAsync(to, from, bytes, kind, current_stream()));
  SLANT_CUDA(cudaStreamSynchronize(current_stream()));
  if (useful_lanes >= 2)
    copy_in_lanes(static_cast<char *>(to), static_cast<const char *>(from), bytes, kind, useful_lanes);
}

} // namespace slant
