#include "memory.hpp"

#include "driver.hpp"

#ifdef PETSC_HAVE_CUDA
#include <petscdevice_cuda.h>
#endif
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <sstream>
#include <stdexcept>

namespace {

// A process's share of the machine's memory, or of its container's, within its own limit.
double HostMemory(int sharers) {
  double bytes = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
  if (double allowed; std::ifstream("/sys/fs/cgroup/memory.max") >> allowed) bytes = std::min(bytes, allowed);
  bytes /= sharers;
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) bytes = std::min(bytes, double(limit.rlim_cur));
  return bytes;
}

PetscErrorCode GetHostMemory(double *bytes) {
  MPI_Comm machine;
  PetscMPIInt sharers;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_split_type(PETSC_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
  PetscCallMPI(MPI_Comm_size(machine, &sharers));
  PetscCallMPI(MPI_Comm_free(&machine));
  *bytes = HostMemory(sharers);
  PetscFunctionReturn(kSuccess);
}

std::string TooLarge(const std::string &subject, const char *kind, double needed, double available) {
  std::ostringstream text;
  text.precision(3);
  text << subject << " is too large: it needs about " << needed / 1e9 << " GB of " << kind << ", and "
       << available / 1e9 << " GB are available";
  return text.str();
}

PetscErrorCode CheckShare(const std::string &subject, const char *kind, double needed, double own_memory) {
  PetscMPIInt ranks;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &own_memory, 1, MPI_DOUBLE, MPI_MIN, PETSC_COMM_WORLD));
  PetscCheck(needed <= own_memory * ranks, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "%s",
             TooLarge(subject, kind, needed, own_memory * ranks).c_str());
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode CheckFits(const std::string &subject, const Footprint &footprint, VecType vec_type) {
  const double csr = footprint.nonzeros * (sizeof(PetscScalar) + 2 * sizeof(PetscInt)); // with the arrays per row
  const double solving = 2 * csr + footprint.vector_size * sizeof(PetscScalar); // with packed and factored copies
  constexpr auto kMostIndex = double(std::numeric_limits<PetscInt>::max());
  PetscBool on_gpu;
  double memory;

  PetscFunctionBeginUser;
  PetscCall(PetscStrendswith(vec_type, VECCUDA, &on_gpu));
  PetscCall(GetHostMemory(&memory));
  PetscCall(CheckShare(subject, "memory", on_gpu ? 2 * csr : solving, memory));
#ifdef PETSC_HAVE_CUDA
  if (on_gpu) {
    std::size_t free, total;
    PetscCall(PetscDeviceInitialize(PETSC_DEVICE_CUDA));
    PetscCallCUDA(cudaMemGetInfo(&free, &total));
    PetscCall(CheckShare(subject, "GPU memory", solving, double(free)));
  }
#endif
  PetscCheck(footprint.most_index <= kMostIndex, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "%s is too large for this PETSc's %d-bit indices", subject.c_str(), int(8 * sizeof(PetscInt)));
  PetscFunctionReturn(kSuccess);
}

void RequireMemory(const std::string &subject, double bytes) {
  if (bytes > HostMemory(1)) throw std::runtime_error(TooLarge(subject, "memory", bytes, HostMemory(1)));
}
