#include "glue/log.hpp"

namespace slant {

Events events;

PetscErrorCode RegisterEvents() {
  PetscFunctionBegin;
  PetscCall(MatInitializePackage());
  PetscCall(PetscLogEventRegister("SlantPack", MAT_CLASSID, &events.pack));
  PetscCall(PetscLogEventRegister("SlantMult", MAT_CLASSID, &events.mult));
  PetscCall(PetscLogEventRegister("SlantToGpu", MAT_CLASSID, &events.upload));
  PetscCall(PetscLogEventRegister("SlantToHost", MAT_CLASSID, &events.download));
  PetscCall(KSPInitializePackage());
  PetscCall(PetscLogEventRegister("SlantProject", KSP_CLASSID, &events.project));
  PetscCall(PetscLogEventRegister("SlantCombine", KSP_CLASSID, &events.combine));
  PetscCall(PetscLogEventRegister("SlantVectors", KSP_CLASSID, &events.vectors));
  PetscCall(PCInitializePackage());
  PetscCall(PetscLogEventRegister("SlantAnalyse", PC_CLASSID, &events.analyse));
  PetscCall(PetscLogEventRegister("SlantUpdate", PC_CLASSID, &events.update));
  PetscCall(PetscLogEventRegister("SlantSweep", PC_CLASSID, &events.sweep));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BeginEvent([[maybe_unused]] const Executor &exec, PetscLogEvent event, PetscObject object) {
  PetscFunctionBegin;
  PetscCall(PetscLogEventBegin(event, object, 0, 0, 0));
#ifdef PETSC_HAVE_CUDA
  if (exec.on_device()) PetscCall(PetscLogGpuTimeBegin());
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode EndEvent([[maybe_unused]] const Executor &exec, PetscLogEvent event, PetscObject object) {
  PetscFunctionBegin;
#ifdef PETSC_HAVE_CUDA
  if (exec.on_device()) PetscCall(PetscLogGpuTimeEnd());
#endif
  PetscCall(PetscLogEventEnd(event, object, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode LogCopy([[maybe_unused]] CopyWay way, [[maybe_unused]] Count bytes) {
  PetscFunctionBegin;
#ifdef PETSC_HAVE_CUDA
  PetscCall(way == CopyWay::Up ? PetscLogCpuToGpu(PetscLogDouble(bytes)) : PetscLogGpuToCpu(PetscLogDouble(bytes)));
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Copy(const Executor &exec, CopyWay way, void *to, const void *from, Count bytes) {
  const bool is_upload = way == CopyWay::Up;
  const auto copy = [&] { is_upload ? exec.upload(to, from, bytes) : exec.download(to, from, bytes); };

  PetscFunctionBegin;
  if (!exec.on_device()) PetscFunctionReturn(RunLogged(exec, 0, copy));
  PetscCall(RunLogged(Executor::host(), is_upload ? events.upload : events.download, PetscObject(), 0, copy));
  PetscCall(LogCopy(way, bytes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
