#include "pc/off_rank.hpp"

#include "glue/outside.hpp"

#include <petsc/private/matimpl.h>

namespace slant {

PetscErrorCode SumOutsideBlock(Mat A, std::vector<Real> *sums) {
  PetscMPIInt ranks;
  Entries outside;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm(AsObject(A)), &ranks));
  if (ranks == 1) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GetOutsideEntries(Executor::host(), A, &outside));
  SlantCall(*sums = magnitudes_by_row(outside, Index(A->rmap->n)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OutsideBlock::Subtract(Mat A, Vec b, Vec x, Vec result) {
  decltype(pattern_) pattern;
  const PetscInt *columns;
  Mat outside;
  Vec ghosts = ghosts_.get();
  VecScatter scatter = scatter_.get();

  PetscFunctionBegin;
  PetscCall(MatMPIAIJGetSeqAIJ(A, nullptr, &outside, &columns));
  PetscCall(PetscObjectGetId(AsObject(A), &pattern.first));
  PetscCall(MatGetNonzeroState(A, &pattern.second));
  if (pattern != pattern_) {
    IS needed;
    PetscCall(MatCreateVecs(outside, &ghosts, nullptr));
    ghosts_.reset(ghosts);
    PetscCall(ISCreateGeneral(PETSC_COMM_SELF, outside->cmap->n, columns, PETSC_COPY_VALUES, &needed));
    PetscCall(VecScatterCreate(x, needed, ghosts, nullptr, &scatter));
    scatter_.reset(scatter);
    PetscCall(ISDestroy(&needed));
    pattern_ = pattern;
  }
  PetscCall(VecScatterBegin(scatter, x, ghosts, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterEnd(scatter, x, ghosts, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScale(ghosts, -1));
  PetscCall(outside->ops->multadd(outside, ghosts, b, result)); // MatMultAdd() refuses parallel vectors here
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
