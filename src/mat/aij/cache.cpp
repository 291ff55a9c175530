#include "mat/aij/cache.hpp"

#include "glue/local_csr.hpp"
#include "glue/log.hpp"

namespace slant {

PetscErrorCode PackedCache::Update(Mat A, OperatorSettings settings) {
  bool on_device;
  Executor exec = Executor::host();
  Revision revision;
  PetscStream stream;
  LocalCsr csr;
  Description description;

  PetscFunctionBegin;
  settings.borrows_csr = true;
  PetscCall(IsOnDevice(A, &on_device));
  PetscCall(GetExecutor(on_device, &exec));
  PetscCall(revision.Read(exec, A));
  const Change change = packed_ && settings == settings_ ? revision.since(revision_) : Change::Pattern;
  if (change == Change::None) PetscFunctionReturn(PETSC_SUCCESS);

  // Taken out while it changes, so that an error leaves nothing half packed behind.
  std::shared_ptr<Operator> packed = std::move(packed_);
  if (change == Change::Pattern) packed.reset();
  PetscCall(stream.Borrow(exec));
  PetscCall(csr.Get(exec, A));
  PetscCall(RunLogged(exec, events.pack, A, 0, [&] {
    if (packed) packed->update(csr.view());
    else packed = make_operator(exec, operation_, csr.view(), settings);
    description = packed->describe();
  }));
  PetscCall(PetscInfo(A, "Packed as %s: %s\n", name_of(description.format), description.reason.c_str()));

  packed_ = std::move(packed);
  exec_ = exec;
  settings_ = settings;
  revision_ = revision;
  entries_ = csr.view().entries;
  PetscCall(csr.Restore());
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
