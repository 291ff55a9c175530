#include "ksp/auto/location.hpp"

#include "core/gpus.hpp"
#include "glue/location.hpp"

namespace slant::automatic {
namespace {

// The launches of a setup and a solve take as long as a host core does on this many entries.
constexpr double kLeastEntries = 50'000;
constexpr double kUsualIterations = 15, kWorkOfCudaStart = 1e8;

double work_on_host = 0;
bool has_picked_gpu = false; // which this rank or its leader has started then

PetscErrorCode AllAgree(MPI_Comm comm, bool *holds) {
  int all = *holds;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, comm));
  *holds = all;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FindReasonForHost(MPI_Comm comm, const Settings &settings, const Demand &demand, Location *location) {
  const bool is_free = settings.processor == Processor::Auto;
  bool is_allowed, repays_start = RepaysStart(demand);

  PetscFunctionBegin;
  PetscCall(GpuIsAllowed(&is_allowed));
  location->reason = settings.processor == Processor::Host       ? "it was asked for"
                     : !kHaveDevice                              ? "Slant was built without CUDA"
                     : !is_allowed                               ? "-device_enable turns the GPU off"
                     : demand.obstacle                           ? demand.obstacle
                     : is_free && demand.entries < kLeastEntries ? "the system is too small to gain from a GPU"
                                                                 : nullptr;
  if (location->reason) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AllAgree(comm, &repays_start));
  location->awaits_work = is_free && !repays_start;
  bool has_gpu = !location->awaits_work && device_count() > 0;
  PetscCall(AllAgree(comm, &has_gpu));
  if (!has_gpu)
    location->reason =
        location->awaits_work ? "the solves so far would not repay the start of CUDA" : "there is no GPU";
  PetscFunctionReturn(PETSC_SUCCESS);
}

struct Node {
  PetscMPIInt rank, ranks; // on it
  PetscMPIInt first;       // in the communicator
};

PetscErrorCode FindNode(MPI_Comm comm, Node *node) {
  MPI_Comm shared;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(comm, &node->first));
  PetscCallMPI(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &shared));
  PetscCallMPI(MPI_Comm_size(shared, &node->ranks));
  PetscCallMPI(MPI_Comm_rank(shared, &node->rank));
  PetscCallMPI(MPI_Bcast(&node->first, 1, MPI_INT, 0, shared));
  PetscCallMPI(MPI_Comm_free(&shared));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Neighbouring ranks share a GPU, so that their rows can be gathered. Those of a subcommunicator cannot know the
// others. A lone process keeps the GPU that the program may have chosen.
PetscErrorCode SpreadOverNode(MPI_Comm comm, const Node &node, int *ordinal) {
  PetscMPIInt ranks, all_ranks, rank;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(comm, &ranks));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &all_ranks));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  SlantCall(*ordinal = all_ranks == 1      ? current_device()
                       : ranks < all_ranks ? rank % device_count()
                                           : node.rank * device_count() / node.ranks);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PickGpu(MPI_Comm comm, const Node &node, const Settings &settings, Location *location) {
  Executor exec = Executor::host();
  int spread;

  PetscFunctionBegin;
  PetscCall(SpreadOverNode(comm, node, &spread));
  if (kPetscHasCuda && device_count() > 1) {
    PetscCall(GetExecutor(true, &exec));
    SlantCall(start_device());
  }
  const Count ordinal = settings.gpu.value_or(started_device().value_or(spread));
  bool exists = ordinal < device_count(), is_free = ordinal == started_device().value_or(ordinal);
  PetscCall(AllAgree(comm, &exists));
  PetscCall(AllAgree(comm, &is_free));
  PetscCheck(exists, comm, PETSC_ERR_ARG_OUTOFRANGE,
             "-ksp_slant_gpu names a GPU that a rank does not see. This one sees %d", device_count());
  PetscCheck(is_free, comm, PETSC_ERR_ARG_WRONGSTATE, "-ksp_slant_gpu names another GPU than a rank works on%s",
             kPetscHasCuda ? ". This PETSc has CUDA, so pick it with -device_select" : " already");
  location->gpu = int(ordinal);
  has_picked_gpu = true;
  location->reason = settings.processor == Processor::Gpu ? "it was asked for" : "the work repays it";
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode Locate(MPI_Comm comm, const Settings &settings, const Demand &demand, Location *location) {
  Node node;

  PetscFunctionBegin;
  *location = {};
  PetscCall(FindNode(comm, &node));
  PetscCall(FindReasonForHost(comm, settings, demand, location));
  PetscCheck(!location->reason || settings.processor != Processor::Gpu, comm, PETSC_ERR_SUP,
             "-ksp_slant_location gpu cannot be met: %s", location->reason);
  if (!location->reason) PetscCall(PickGpu(comm, node, settings, location));
  SlantCall(location->processor = std::hash<std::string>()(std::to_string(node.first) + " " +
                                                           (location->gpu ? bus_address_of(*location->gpu) : "")));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void NoteHostWork(const Demand &demand, Count iterations) { work_on_host += demand.entries * double(iterations); }

bool RepaysStart(const Demand &demand) {
  const bool has_started = has_picked_gpu || started_device() || PetscHasStartedCuda();
  return has_started || work_on_host + demand.entries * (kIterationsOfSetUp + kUsualIterations) >= kWorkOfCudaStart;
}

} // namespace slant::automatic
