// The GPUs that this process sees. It works on one of them.
#pragma once

#include <optional>
#include <string>

namespace slant {

// Zero in a build without CUDA, and where the driver is missing.
int device_count();
// The same for every process of a node, whichever GPUs each sees. It starts no GPU.
std::string bus_address_of(int ordinal);
int current_device();

// The GPU that Slant has started on. Asking does not load the driver.
std::optional<int> started_device();
// Starts on this GPU, or on the one that is current, and returns its ordinal. Later calls only return that.
int start_device(std::optional<int> ordinal = std::nullopt);

} // namespace slant
