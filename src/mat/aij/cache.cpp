#include "mat/aij/cache.hpp"

#include "glue/local_csr.hpp"
#include "glue/location.hpp"
#include "glue/log.hpp"

#include <petsc/private/petscimpl.h>

namespace slant {

PetscErrorCode PackedCache::Update(Mat A, const PackSettings &settings) {
  bool on_device;
  Executor exec = Executor::host();
  PetscObjectId id;
  PetscObjectState nonzero_state, state;
  LocalCsr csr;

  PetscFunctionBegin;
  PetscCall(IsOnDevice(A, &on_device));
  PetscCall(PetscObjectGetId(AsObject(A), &id));
  PetscCall(MatGetNonzeroState(A, &nonzero_state));
  PetscCall(PetscObjectStateGet(AsObject(A), &state));
  bool same_plan = packed_ && on_device == exec_.on_device() && settings == settings_ && id == id_ &&
                   nonzero_state == nonzero_state_;
  // The stream is slow to ask for, beside a small product, and CSR does not need it.
  if (same_plan && state == state_ && packed_->format() == Format::Csr) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GetExecutor(on_device, &exec));
  same_plan = same_plan && exec == exec_;
  if (same_plan && state == state_) PetscFunctionReturn(PETSC_SUCCESS);

  PetscCall(csr.Get(exec, A));
  // Taken out while it changes, so that an error leaves nothing half packed behind.
  std::optional<PackedMatrix> packed = std::exchange(packed_, std::nullopt);
  if (!same_plan || csr.view().entries != entries_) packed.reset();
  PetscCall(PetscLogEventBegin(events.pack, A, 0, 0, 0));
  PetscCall(RunLogged(exec, 0, [&] {
    if (!packed) packed.emplace(exec, csr.view(), settings);
    packed->pack(csr.view());
  }));
  PetscCall(PetscLogEventEnd(events.pack, A, 0, 0, 0));
  PetscCall(PetscInfo(A, "Packed as %s: %s\n", name_of(packed->format()), packed->reason().c_str()));

  packed_ = std::move(packed);
  exec_ = exec;
  settings_ = settings;
  id_ = id;
  nonzero_state_ = nonzero_state;
  state_ = state;
  entries_ = csr.view().entries;
  PetscCall(csr.Restore());
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
