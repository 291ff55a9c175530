#include "core/gpus.hpp"

#include "core/error.hpp"

#ifdef __CUDACC__
#include "core/cuda.hpp"
#endif

namespace slant {

#ifdef __CUDACC__
int device_count() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  (void)cudaGetLastError();
  return 0;
}

std::string bus_address_of(int ordinal) {
  char address[32];
  SLANT_CUDA(cudaDeviceGetPCIBusId(address, sizeof(address), ordinal));
  return address;
}

int current_device() {
  int ordinal;
  SLANT_CUDA(cudaGetDevice(&ordinal));
  return ordinal;
}

std::optional<int> started_device() {
  const Device *const device = Device::find();
  return device ? std::optional(device->ordinal()) : std::nullopt;
}

int start_device(std::optional<int> ordinal) {
  if (ordinal && !Device::find()) SLANT_CUDA(cudaSetDevice(*ordinal));
  return Device::get().ordinal();
}
#else
int device_count() { return 0; }
std::string bus_address_of(int) { return {}; }
int current_device() { return 0; }
std::optional<int> started_device() { return std::nullopt; }
int start_device(std::optional<int>) { throw Error(Error::Cause::Device, "Slant was built without CUDA"); }
#endif

} // namespace slant
