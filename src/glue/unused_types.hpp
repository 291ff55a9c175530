// PetscFinalize() warns of each of Slant's types that the options ask for, but that the program never used.
#pragma once

#include "glue/constructors.hpp"

#include <petsc/private/kspimpl.h>
#include <petsc/private/pcimpl.h>

namespace slant {

enum class TypeClass { Matrix, Solver, Preconditioner };

// The name must outlive PETSc.
PetscErrorCode WatchType(TypeClass type_class, const char *name);
// These take the name of a watched type.
void NoteUse(const char *name);
void NoteReplacement(const char *name);

// Watches a registered KSP or PC type, which counts as used once it is set up.
template <class Solver, const char *Name>
class SolverWatch {
public:
  static PetscErrorCode Begin() {
    constexpr bool kIsKsp = std::is_same_v<Solver, KSP>;

    PetscFunctionBegin;
    PetscCall(WatchType(kIsKsp ? TypeClass::Solver : TypeClass::Preconditioner, Name));
    PetscCall((ExtendConstructor<Name, WrapSetUp, Solver>(kIsKsp ? &KSPList : &PCList)));
    PetscFunctionReturn(PETSC_SUCCESS);
  }

private:
  // Composed with a solver, and so destroyed with it.
  struct Witness {
    explicit Witness(Solver watched) : solver(watched) {}
    ~Witness() {
      if (solver->ops->setup != SetUp) NoteReplacement(Name);
    }
    Solver solver;
  };

  static PetscErrorCode WrapSetUp(Solver solver) {
    std::unique_ptr<Witness> witness;

    PetscFunctionBegin;
    set_up_ = std::exchange(solver->ops->setup, SetUp);
    SlantCall(witness = std::make_unique<Witness>(solver));
    PetscCall(Compose(AsObject(solver), Name, std::move(witness)));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  static PetscErrorCode SetUp(Solver solver) {
    NoteUse(Name);
    return set_up_ ? set_up_(solver) : PETSC_SUCCESS;
  }

  static inline PetscErrorCode (*set_up_)(Solver);
};

} // namespace slant
