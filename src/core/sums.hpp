// Sums over the rows, such as dot products, that a kernel leaves both for later kernels and for the host.
#pragma once

#include "core/buffer.hpp"

namespace slant {

struct SumsView {
  int count = 0;
  Scalar *on_executor = nullptr, *on_host = nullptr;

  SLANT_HD void set(int k, Scalar value) const { on_host[k] = on_executor[k] = value; }
};

class Sums {
public:
  Sums(const Executor &exec, int capacity);
  Sums(const Sums &) = delete;
  Sums &operator=(const Sums &) = delete;
  ~Sums();

  // Where the next kernel is to leave `count` sums. Call it before each replay of a graph, too. It waits only for
  // earlier sums that were never collected.
  SumsView expect(int count);
  const Scalar *on_executor() const { return on_executor_.data(); }
  int count() const { return count_; }
  int capacity() const { return int(values_.size()); }

  // Waits for these sums, but not for work that was queued after them. They stay until the next call that waits.
  Scalar *wait();
  // Hands the values that wait() gave, as they are now, to later kernels.
  void publish();

private:
  Executor exec_;
  Buffer<Scalar> on_executor_;
  PinnedArray<Scalar> on_host_;
  std::vector<Scalar> values_;
  int count_ = 0;
  bool is_pending_ = false;
};

} // namespace slant
