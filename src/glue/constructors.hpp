// Extends the constructors in PETSc's lists of types.
#pragma once

#include "glue/petsc.hpp"

namespace slant {

// Makes Then(object) follow the constructor that `list` has for the type Name, if any. Call it once for each list that
// PETSc builds: a second call could take another library's constructor, which calls this one, for the stock one.
template <const char *Name, auto Then, class Object>
PetscErrorCode ExtendConstructor(PetscFunctionList *list) {
  static PetscErrorCode (*stock)(Object);
  PetscErrorCode (*const extended)(Object) = [](Object object) -> PetscErrorCode {
    PetscFunctionBegin;
    PetscCall(stock(object));
    PetscCall(Then(object));
    PetscFunctionReturn(PETSC_SUCCESS);
  };

  PetscFunctionBegin;
  PetscCall(PetscFunctionListFind(*list, Name, &stock));
  if (stock) PetscCall(PetscFunctionListAdd(list, Name, extended));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
