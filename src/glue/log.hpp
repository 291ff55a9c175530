// Slant's rows in -log_view.
#pragma once

#include "core/executor.hpp"
#include "glue/petsc.hpp"

namespace slant {

struct Events {
  PetscLogEvent pack, mult, project, combine, vectors, analyse, update, sweep, upload, download;
};
extern Events events;

PetscErrorCode RegisterEvents();

// Log an event, and book its time to the executor's processor.
PetscErrorCode BeginEvent(const Executor &exec, PetscLogEvent event, PetscObject object);
PetscErrorCode EndEvent(const Executor &exec, PetscLogEvent event, PetscObject object);

enum class CopyWay { Up, Down }; // from the host's memory to the executor's, and back
PetscErrorCode LogCopy(CopyWay way, Count bytes);
// It waits, and logs what crosses to a GPU or back.
PetscErrorCode Copy(const Executor &exec, CopyWay way, void *to, const void *from, Count bytes);

// Runs `work`, which may throw, and books its time and flops to the executor's processor.
template <class Work>
PetscErrorCode RunLogged([[maybe_unused]] const Executor &exec, double flops, const Work &work) {
  PetscFunctionBegin;
#ifdef PETSC_HAVE_CUDA
  if (exec.on_device()) {
    PetscCall(PetscLogGpuTimeBegin());
    SlantCall(work());
    PetscCall(PetscLogGpuTimeEnd());
    PetscCall(PetscLogGpuFlops(flops));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
#endif
  SlantCall(work());
  PetscCall(PetscLogFlops(flops));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The same, as an event.
template <class Handle, class Work>
PetscErrorCode RunLogged(const Executor &exec, PetscLogEvent event, Handle object, double flops, const Work &work) {
  PetscFunctionBegin;
  PetscCall(PetscLogEventBegin(event, object, 0, 0, 0));
  PetscCall(RunLogged(exec, flops, work));
  PetscCall(PetscLogEventEnd(event, object, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
