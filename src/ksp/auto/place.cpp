#include "ksp/auto/place.hpp"

#include "core/gpus.hpp"
#include "glue/log.hpp"

namespace slant::automatic {

PetscErrorCode Place::Take(MPI_Comm comm, const Settings &settings, const Demand &demand, PetscInt own_rows,
                           bool may_gather) {
  PetscFunctionBegin;
  own_rows_ = own_rows;
  SlantCall(everyone_.emplace(comm));
  PetscCall(Locate(comm, settings, demand, &location_));
  const Count most_gathered = settings.most_gathered.value_or(location_.gpu ? everyone_->count() : 1);
  PetscCall(group_.Form(comm, location_.processor, may_gather && !demand.obstacle ? most_gathered : 1, own_rows));
  PetscCall(OnAll([&] { return Start(settings.processor == Processor::Gpu); }));
  SlantCall(lacks_gpu_ = everyone_->any(lacks_gpu_));
  if (!group_.gathers()) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(relay_.Open(group_.members(), exec_));
  PetscCall(relay_.FindStarts(own_rows, &row_starts_));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Place::Start(bool needs_gpu) {
  PetscFunctionBegin;
  if (!group_.leads()) PetscFunctionReturn(PETSC_SUCCESS);
  SlantCall(leaders_.emplace(group_.leaders()));
  try {
    if (location_.gpu) start_device(location_.gpu);
  } catch (const Error &error) {
    PetscCheck(!needs_gpu, PETSC_COMM_SELF, PETSC_ERR_GPU, "%s", error.what());
    lacks_gpu_ = true;
    PetscFunctionReturn(PetscInfo(nullptr, "The GPU could not be started: %s\n", error.what()));
  }
  PetscCall(GetExecutor(location_.gpu.has_value(), &exec_));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The vector's own array: on the GPU if both it and the work are there, and else on the host.
PetscErrorCode Place::Reach(Vec v, Access access, Operand *operand, bool *is_beside) const {
  PetscFunctionBegin;
  PetscCall(IsOnDevice(v, is_beside));
  *is_beside = *is_beside && exec_.on_device() && !group_.gathers();
  PetscCall(operand->Get(*is_beside ? exec_ : Executor::host(), v, access));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Place::Fetch(Vec from, Scalar *to) {
  const Count bytes = rows() * Count(sizeof(Scalar));
  Operand own;
  bool is_beside;

  PetscFunctionBegin;
  PetscCall(Reach(from, Access::Read, &own, &is_beside));
  if (group_.gathers()) PetscCall(relay_.Collect(row_starts_, own.data(), to));
  else if (is_beside) SlantCall(exec_.copy(to, own.data(), bytes));
  else PetscCall(Copy(exec_, CopyWay::Up, to, own.data(), bytes));
  PetscCall(own.Restore());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Place::Deliver(const Scalar *from, Vec to) {
  const Count bytes = rows() * Count(sizeof(Scalar));
  Operand own;
  bool is_beside;

  PetscFunctionBegin;
  PetscCall(Reach(to, Access::Write, &own, &is_beside));
  if (group_.gathers()) PetscCall(relay_.Distribute(row_starts_, from, own.data()));
  else if (is_beside) SlantCall(exec_.copy(own.data(), from, bytes));
  else PetscCall(Copy(exec_, CopyWay::Down, own.data(), from, bytes));
  PetscCall(own.Restore());
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant::automatic
