#include "core/sums.hpp"

#include "core/error.hpp"
#include "core/parallel.hpp"

#include <atomic>
#include <cstring>

namespace slant {
namespace {

// Marks a sum that has yet to arrive. All ones is a NaN that arithmetic does not produce.
constexpr int kPendingByte = 0xFF;

// Returns as the sums arrive, several microseconds before the stream would report it. The stream is asked now and
// then, in case the kernel failed or a sum looks pending.
void await_sums([[maybe_unused]] const Scalar *sums, [[maybe_unused]] int count) {
#ifdef __CUDACC__
  using Word = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;
  constexpr unsigned kLooksPerQuery = 1 << 16;
  const auto *const words = reinterpret_cast<const volatile Word *>(sums);
  std::size_t pending = count * sizeof(Scalar) / sizeof(Word);
  for (unsigned looks = 1; pending > 0; ++looks) {
    if (words[pending - 1] != ~Word(0)) --pending;
    if (looks % kLooksPerQuery != 0) continue;
    if (const cudaError_t status = cudaStreamQuery(current_stream()); status != cudaErrorNotReady)
      return check_cuda(status, "a kernel with sums");
  }
  std::atomic_thread_fence(std::memory_order_acquire);
#endif
}

} // namespace

Sums::Sums(const Executor &exec, int capacity)
    : exec_(exec), on_executor_(Buffer<Scalar>::zeros(exec, capacity)),
      on_host_(allocate_pinned<Scalar>(exec, capacity)), values_(capacity) {}

Sums::~Sums() {
  try {
    wait(); // or a kernel could write to memory that has a new owner
  } catch (const Error &) {
    // The device has failed, and its next call says so.
  }
}

SumsView Sums::expect(int count) {
  wait();
  std::memset(static_cast<void *>(on_host_.get()), kPendingByte, count * sizeof(Scalar));
  count_ = count;
  is_pending_ = true;
  return {count, on_executor_.data(), on_host_.get()};
}

Scalar *Sums::wait() {
  if (std::exchange(is_pending_, false)) {
    if (exec_.on_device()) await_sums(on_host_.get(), count_);
    std::copy_n(on_host_.get(), count_, values_.begin());
  }
  return values_.data();
}

// CUDA has read pageable memory by the time that it returns.
void Sums::publish() { exec_.copy(on_executor_.data(), values_.data(), count_ * sizeof(Scalar)); }

} // namespace slant
