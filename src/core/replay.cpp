#include "core/replay.hpp"

#ifdef __CUDACC__
#include "core/cuda.hpp"
#endif

namespace slant {

#ifdef __CUDACC__
namespace {

// The current stream may be PETSc's null stream, which CUDA cannot capture. Like the Device, this one is never
// destroyed.
cudaStream_t capturing_stream() {
  static cudaStream_t stream = nullptr;
  if (!stream) SLANT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

// A failure to destroy stays as CUDA's last error, which the next launch reports.
std::shared_ptr<void> captured(const std::function<void()> &work) {
  const BorrowedStream borrowed(capturing_stream());
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  SLANT_CUDA(cudaStreamBeginCapture(current_stream(), cudaStreamCaptureModeRelaxed));
  try {
    work();
  } catch (...) {
    if (cudaStreamEndCapture(current_stream(), &graph) == cudaSuccess) (void)cudaGraphDestroy(graph);
    throw;
  }
  SLANT_CUDA(cudaStreamEndCapture(current_stream(), &graph));
  const cudaError_t status = cudaGraphInstantiate(&executable, graph, 0);
  (void)cudaGraphDestroy(graph);
  check_cuda(status, "cudaGraphInstantiate");
  return {executable, [](cudaGraphExec_t owned) { (void)cudaGraphExecDestroy(owned); }};
}

} // namespace
#endif

Replay::Replay([[maybe_unused]] const Executor &exec, std::function<void()> work) : work_(std::move(work)) {
#ifdef __CUDACC__
  if (exec.on_device()) graph_ = captured(work_);
#endif
}

void Replay::run() const {
#ifdef __CUDACC__
  if (graph_) return SLANT_CUDA(cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph_.get()), current_stream()));
#endif
  work_();
}

} // namespace slant
