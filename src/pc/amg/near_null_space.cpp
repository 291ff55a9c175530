#include "pc/amg/near_null_space.hpp"

#include "glue/operands.hpp"
#include "pc/amg/settings.hpp"

namespace slant {
namespace {

// A null space can stand for the near-null space only if it has more vectors than there are fields, as a free elastic
// body's has. One with fewer, such as the constant pressure, would leave the other fields without a coarse level.
PetscErrorCode GetSpanningNullSpace(Mat A, PetscInt block, MatNullSpace *space) {
  PetscBool has_constant = PETSC_FALSE;
  PetscInt count = 0;

  PetscFunctionBegin;
  PetscCall(MatGetNullSpace(A, space));
  if (*space) PetscCall(MatNullSpaceGetVecs(*space, &has_constant, &count, nullptr));
  count += PetscInt(has_constant);
  if (block == 1 || count <= block || count > amg::kLargestBlock) *space = nullptr;
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode NearNullSpace::SetCoordinates(PetscInt dimension, PetscInt sets, const PetscReal coordinates[]) {
  PetscFunctionBegin;
  PetscCheck(dimension >= 1 && dimension <= 3 && sets >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "There cannot be %" PetscInt_FMT " points in %" PetscInt_FMT " dimensions", sets, dimension);
  SlantCall(coordinates_.assign(coordinates, coordinates + Count(sets) * dimension));
  dimension_ = dimension;
  rigid_motions_.reset();
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode NearNullSpace::MakeRigidMotions(Mat A) {
  const auto given = Count(coordinates_.size());
  PetscInt rows;
  PetscScalar *values;
  Vec created;
  MatNullSpace motions;

  PetscFunctionBegin;
  PetscCall(MatGetLocalSize(A, &rows, nullptr));
  PetscCheck(given == rows || given == Count(rows) * dimension_, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "PCSetCoordinates() gave %" PetscInt_FMT " points, but this rank has %" PetscInt_FMT,
             PetscInt(given / dimension_), rows / dimension_);
  PetscCall(VecCreate(PetscObjectComm(AsObject(A)), &created));
  const OwnedVec points(created);
  PetscCall(VecSetSizes(created, rows, PETSC_DETERMINE));
  PetscCall(VecSetBlockSize(created, dimension_));
  PetscCall(VecSetType(created, VECSTANDARD));
  PetscCall(VecGetArrayWrite(created, &values));
  for (Count i = 0; i < rows; ++i) values[i] = coordinates_[(i - i % dimension_) * (given / rows) + i % dimension_];
  PetscCall(VecRestoreArrayWrite(created, &values));
  PetscCall(MatNullSpaceCreateRigidBody(created, &motions));
  rigid_motions_.reset(motions);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode NearNullSpace::Choose(Mat A, bool *has_changed) {
  MatNullSpace space = nullptr;
  PetscInt block;

  PetscFunctionBegin;
  PetscCall(MatGetBlockSize(A, &block));
  if (block == dimension_ && block > 1) { // the unknowns may be displacements
    if (!rigid_motions_) PetscCall(MakeRigidMotions(A));
    space = rigid_motions_.get();
  }
  if (!space) PetscCall(MatGetNearNullSpace(A, &space));
  if (!space) PetscCall(GetSpanningNullSpace(A, block, &space));
  *has_changed = space != chosen_.get();
  PetscCall(PetscObjectReference(AsObject(space)));
  chosen_.reset(space);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode NearNullSpace::Get(const Executor &exec, Index rows, amg::Modes *modes) const {
  PetscBool has_constant = PETSC_FALSE;
  PetscInt count = 0;
  const Vec *vectors;

  PetscFunctionBegin;
  if (chosen_) PetscCall(MatNullSpaceGetVecs(chosen_.get(), &has_constant, &count, &vectors));
  if (count == 0) PetscFunctionReturn(PETSC_SUCCESS);
  modes->count = int(count) + int(has_constant);
  PetscCheck(modes->count <= amg::kLargestBlock, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "The near-null space has %d vectors, but slantamg takes at most %d", modes->count, amg::kLargestBlock);
  SlantCall(modes->value = {exec, Count(rows) * modes->count});
  if (has_constant) SlantCall(amg::set_mode(exec, 0, nullptr, *modes));
  for (int k = 0; k < count; ++k) {
    PetscInt length;
    Operand vector;
    PetscCall(VecGetLocalSize(vectors[k], &length));
    PetscCheck(length == rows, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
               "A vector of the near-null space has %" PetscInt_FMT " local rows, but the matrix has %d", length, rows);
    PetscCall(vector.Get(exec, vectors[k], Access::Read));
    SlantCall(amg::set_mode(exec, k + int(has_constant), vector.data(), *modes));
    PetscCall(vector.Restore());
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
