#include "ksp/auto/pc.hpp"

#include "ksp/auto/solver.hpp"

#include <slant.h>

namespace slant::automatic {
namespace {

constexpr char kSetCoordinates[] = "PCSetCoordinates_C";

PetscErrorCode DestroyPc(PC pc) {
  delete static_cast<Solver *>(std::exchange(pc->data, nullptr));
  return PetscObjectComposeFunction(AsObject(pc), kSetCoordinates, nullptr);
}

PetscErrorCode SetCoordinates(PC pc, PetscInt dimension, PetscInt sets, PetscReal coordinates[]) {
  return SolverIn(pc)->SetCoordinates(dimension, sets, coordinates);
}

PetscErrorCode SetUpPc(PC pc) {
  bool gives_entries;

  PetscFunctionBegin;
  PetscCall(GivesEntries(pc->pmat, &gives_entries));
  PetscCheck(gives_entries, PetscObjectComm(AsObject(pc)), PETSC_ERR_SUP,
             "This preconditioner needs entries, which a matrix of type %s does not give",
             AsObject(pc->pmat)->type_name);
  PetscCall(SolverIn(pc)->SetUp());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreatePc(PC pc) {
  PetscFunctionBegin;
  SlantCall(pc->data = new Solver(pc));
  pc->ops->setup = SetUpPc;
  // Older PETSc notices new values in the same matrix only in PCApply(), which the automatic solver does not call.
  pc->ops->setuponblocks = PCSetUp;
  pc->ops->apply = [](PC self, Vec r, Vec z) { return SolverIn(self)->Apply(Operation::Plain, r, z); };
  pc->ops->applytranspose = [](PC self, Vec r, Vec z) { return SolverIn(self)->Apply(Operation::Transposed, r, z); };
  pc->ops->reset = [](PC self) -> PetscErrorCode {
    SolverIn(self)->reset();
    return PETSC_SUCCESS;
  };
  pc->ops->destroy = DestroyPc;
  PetscCall(PetscObjectComposeFunction(AsObject(pc), kSetCoordinates, SetCoordinates));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode RegisterPc() { return PCRegister(PCSLANT, CreatePc); }

Solver *SolverIn(PC pc) { return pc && pc->ops->destroy == DestroyPc ? static_cast<Solver *>(pc->data) : nullptr; }

} // namespace slant::automatic
