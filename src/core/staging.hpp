// Copies between the GPU and pageable memory, for files that nvcc compiles.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

namespace slant {

// The driver stages such a copy through pinned memory on one core, at a fifth of the bus's speed. This does so on the
// cores that the process may use. It waits for queued work, and for the copy.
void staged_copy(void *to, const void *from, std::size_t bytes, cudaMemcpyKind kind);

} // namespace slant
