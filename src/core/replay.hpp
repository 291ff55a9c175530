// Work that is queued many times on the same arrays. On the GPU it is a CUDA graph, which spares most of the time that
// its launches would take.
#pragma once

#include "core/executor.hpp"

#include <functional>
#include <memory>

namespace slant {

class Replay {
public:
  // `work` must neither allocate nor wait. It does not run yet.
  Replay(const Executor &exec, std::function<void()> work);

  void run() const;

private:
  std::function<void()> work_;
  std::shared_ptr<void> graph_; // null on the host
};

} // namespace slant
