#include "ksp/system_diagonal.hpp"

#include "core/vectors.hpp"
#include "glue/log.hpp"

#include <petsc/private/pcimpl.h>

namespace slant {

PetscErrorCode SystemDiagonal::Suits(PC pc, bool *suits) {
  PetscBool is_identity, is_jacobi;
  PCJacobiType type = PC_JACOBI_DIAGONAL;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare(AsObject(pc), PCNONE, &is_identity));
  PetscCall(PetscObjectTypeCompare(AsObject(pc), PCJACOBI, &is_jacobi));
  if (is_jacobi) PetscCall(PCJacobiGetType(pc, &type));
  *suits = is_identity || (is_jacobi && type == PC_JACOBI_DIAGONAL);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PCJACOBI's own inverse takes a detour through the host, which costs as much as dozens of iterations on a GPU.
PetscErrorCode SystemDiagonal::Open(const Executor &exec, PC pc, Weights *weights) {
  PetscBool is_identity, takes_magnitudes, replaces_zeros;
  PetscObjectId id;
  PetscObjectState state;
  PetscInt rows;

  PetscFunctionBegin;
  *weights = {};
  PetscCall(PetscObjectTypeCompare(AsObject(pc), PCNONE, &is_identity));
  if (is_identity) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PCJacobiGetUseAbs(pc, &takes_magnitudes));
  PetscCall(PCJacobiGetFixDiagonal(pc, &replaces_zeros));
  PetscCall(PetscObjectGetId(AsObject(pc->pmat), &id));
  PetscCall(PetscObjectStateGet(AsObject(pc->pmat), &state));
  PetscCall(MatGetLocalSize(pc->pmat, &rows, nullptr));
  if (made_for_ && pc->reusepreconditioner) std::tie(id, state, std::ignore, std::ignore) = *made_for_;

  if (const std::tuple wanted{id, state, bool(takes_magnitudes), bool(replaces_zeros)}; made_for_ != wanted) {
    if (const auto before = std::exchange(made_for_, std::nullopt); !before || std::get<0>(*before) != id) {
      Vec created;
      PetscCall(MatCreateVecs(pc->pmat, &created, nullptr));
      inverse_.reset(created);
    }
    PetscCall(MatGetDiagonal(pc->pmat, inverse_.get()));
    PetscCall(operand_.Get(exec, inverse_.get(), Access::Update));
    PetscCall(RunLogged(exec, double(rows), [&] {
      constant_ = invert_diagonal(exec, rows, operand_.data(), takes_magnitudes, replaces_zeros ? 1 : 0);
    }));
    PetscCall(operand_.Restore());
    made_for_ = wanted;
  }
  if (!constant_) PetscCall(operand_.Get(exec, inverse_.get(), Access::Read));
  *weights = constant_ ? Weights{nullptr, *constant_} : Weights{operand_.data()};
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
