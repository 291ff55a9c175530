#include "glue/log.hpp"

namespace slant {

Events events;

PetscErrorCode RegisterEvents() {
  PetscFunctionBegin;
  PetscCall(MatInitializePackage());
  PetscCall(PetscLogEventRegister("SlantPack", MAT_CLASSID, &events.pack));
  PetscCall(PetscLogEventRegister("SlantMult", MAT_CLASSID, &events.mult));
  PetscCall(KSPInitializePackage());
  PetscCall(PetscLogEventRegister("SlantProject", KSP_CLASSID, &events.project));
  PetscCall(PetscLogEventRegister("SlantCombine", KSP_CLASSID, &events.combine));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
