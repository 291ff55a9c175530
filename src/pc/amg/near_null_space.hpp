// Where a hierarchy's modes come from: coordinates, the matrix's near-null space, or its null space, in that order.
#pragma once

#include "glue/petsc.hpp"
#include "pc/amg/modes.hpp"

#include <vector>

namespace slant {

class NearNullSpace {
public:
  // As for PCSetCoordinates(). There is a set for each point, or for each row.
  PetscErrorCode SetCoordinates(PetscInt dimension, PetscInt sets, const PetscReal coordinates[]);
  // Collective. Finds the space for this matrix, and tells whether it is another than before.
  PetscErrorCode Choose(Mat A, bool *has_changed);
  // Null if there is none.
  MatNullSpace chosen() const { return chosen_.get(); }
  // This rank's part. The constants alone give no modes.
  PetscErrorCode Get(const Executor &exec, Index rows, amg::Modes *modes) const;

private:
  struct Deleter {
    void operator()(MatNullSpace space) const { PetscCallVoid(MatNullSpaceDestroy(&space)); }
  };
  using OwnedSpace = std::unique_ptr<std::remove_pointer_t<MatNullSpace>, Deleter>;

  PetscErrorCode MakeRigidMotions(Mat A);

  PetscInt dimension_ = 0;
  std::vector<PetscReal> coordinates_;
  OwnedSpace rigid_motions_, chosen_;
};

} // namespace slant
