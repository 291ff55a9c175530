// An array that owns its memory, on the host or the device.
#pragma once

#include "core/executor.hpp"

#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace slant {

template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

public:
  Buffer() = default;
  Buffer(const Executor &exec, Count size)
      : data_(static_cast<T *>(exec.allocate(size * sizeof(T))), Release{exec, size}) {}
  // `values` may lie on the host or the device.
  Buffer(const Executor &exec, const T *values, Count size) : Buffer(exec, size) { exec.copy(data(), values, bytes()); }
  Buffer(const Executor &exec, const std::vector<T> &values) : Buffer(exec, values.data(), Count(values.size())) {}
  static Buffer zeros(const Executor &exec, Count size) {
    Buffer buffer(exec, size);
    exec.zero(buffer.data(), buffer.bytes());
    return buffer;
  }

  T *data() { return data_.get(); }
  const T *data() const { return data_.get(); }
  Count size() const { return data_ ? data_.get_deleter().size : 0; }
  Count bytes() const { return size() * Count(sizeof(T)); }

  // Waits for queued work.
  std::vector<T> to_host() const {
    std::vector<T> values(size());
    const Executor &exec = data_.get_deleter().exec;
    exec.copy(values.data(), data(), bytes());
    exec.synchronize();
    return values;
  }

private:
  struct Release {
    Release() : Release(Executor::host(), 0) {}
    Release(const Executor &owner, Count count) : exec(owner), size(count) {}
    void operator()(T *memory) const { exec.release(memory); }

    Executor exec;
    Count size;
  };

  std::unique_ptr<T, Release> data_;
};

template <class T>
Buffer<T> concatenated(const Executor &exec, const Buffer<T> &first, const Buffer<T> &second) {
  Buffer<T> all(exec, first.size() + second.size());
  exec.copy(all.data(), first.data(), first.bytes());
  exec.copy(all.data() + first.size(), second.data(), second.bytes());
  return all;
}

struct ReleasePinned {
  Executor exec = Executor::host();
  std::size_t bytes = 0;

  void operator()(void *memory) const { exec.release_pinned(memory, bytes); }
};
template <class T>
using PinnedArray = std::unique_ptr<T, ReleasePinned>;

template <class T>
PinnedArray<T> allocate_pinned(const Executor &exec, Count size) {
  return {static_cast<T *>(exec.allocate_pinned(size * sizeof(T))), {exec, size * sizeof(T)}};
}

// Reads one value of the executor's memory. Waits for queued work.
template <class T>
T fetch(const Executor &exec, const T *address) {
  T value;
  exec.copy(&value, address, sizeof(T));
  exec.synchronize();
  return value;
}

} // namespace slant
