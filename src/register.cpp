// The library's entry points.
#include "glue/abi.hpp"
#include "glue/log.hpp"
#include "glue/unused_types.hpp"
#include "ksp/auto/pc.hpp"
#include "ksp/auto/slant.hpp"
#include "ksp/bicgstab/bicgstab.hpp"
#include "ksp/cg/cg.hpp"
#include "ksp/tgmres/tgmres.hpp"
#include "mat/aij/storage_type.hpp"
#include "pc/amg/slantamg.hpp"
#include "pc/lusgs/lusgs.hpp"
#include "pc/parilut/parilut.hpp"

#include <slant.h>

namespace {

bool registered = false;

constexpr char kSlantName[] = KSPSLANT, kCgName[] = KSPSLANTCG, kBicgstabName[] = KSPSLANTBCGS,
               kTgmresName[] = KSPTGMRES;
constexpr char kLusgsName[] = PCLUSGS, kParilutName[] = PCPARILUT, kAmgName[] = PCSLANTAMG;

template <class Solver, const char *...Names>
PetscErrorCode WatchSolvers() {
  PetscFunctionBegin;
  for (const auto begin : {slant::SolverWatch<Solver, Names>::Begin...}) PetscCall(begin());
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode SlantRegisterAll() {
  if (registered) return PETSC_SUCCESS;
  if (const PetscErrorCode mismatch = slant::CheckRunningPetsc()) return mismatch;

  PetscFunctionBegin;
  PetscCall(PetscRegisterFinalize([]() -> PetscErrorCode {
    registered = false;
    return PETSC_SUCCESS;
  }));
  registered = true;
  PetscCall(slant::RegisterEvents());
  PetscCall(slant::RegisterDiaAdaptive());
  PetscCall(slant::RegisterBdia());
  PetscCall(slant::RegisterCg());
  PetscCall(slant::RegisterBicgstab());
  PetscCall(slant::RegisterTgmres());
  PetscCall(slant::RegisterLusgs());
  PetscCall(slant::RegisterParilut());
  PetscCall(slant::RegisterSlantAmg());
  PetscCall(slant::automatic::RegisterPc());
  PetscCall(slant::automatic::RegisterKsp());
  PetscCall((WatchSolvers<KSP, kSlantName, kCgName, kBicgstabName, kTgmresName>()));
  PetscCall((WatchSolvers<PC, kLusgsName, kParilutName, kAmgName>()));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SlantGetMemoryInfo(SlantMemoryInfo *info) {
  slant::MemoryUse use{};

  PetscFunctionBegin;
  SlantCall(use = slant::memory_use());
  *info = {use.allocations, use.device_bytes, use.device_peak_bytes, use.device_reserved_bytes};
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc calls this for -dll_append.
SLANT_EXTERN PetscErrorCode PetscDLLibraryRegister_slant() { return SlantRegisterAll(); }

// Fortran's `call SlantRegisterAll(ierr)`.
SLANT_EXTERN void slantregisterall_(PetscErrorCode *error) { *error = SlantRegisterAll(); }
