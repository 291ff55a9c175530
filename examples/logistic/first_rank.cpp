#include "first_rank.hpp"

#include "driver.hpp"

namespace {

struct Parts {
  PetscMPIInt rank;
  std::vector<PetscMPIInt> count, first;
};

// The readers keep all sizes within an int.
PetscErrorCode GetParts(Vec x, Parts *parts) {
  const PetscInt *ranges;
  PetscMPIInt ranks;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &parts->rank));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  PetscCall(VecGetOwnershipRanges(x, &ranges));
  parts->first.assign(ranges, ranges + ranks + 1);
  for (PetscMPIInt r = 0; r < ranks; ++r) parts->count.push_back(parts->first[r + 1] - parts->first[r]);
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode GatherOnFirstRank(Vec x, std::vector<PetscScalar> *whole) {
  Parts parts;
  const PetscScalar *own;

  PetscFunctionBeginUser;
  PetscCall(GetParts(x, &parts));
  if (parts.rank == 0) whole->resize(parts.first.back());
  PetscCall(VecGetArrayRead(x, &own));
  PetscCallMPI(MPI_Gatherv(own, parts.count[parts.rank], MPIU_SCALAR, whole->data(), parts.count.data(),
                           parts.first.data(), MPIU_SCALAR, 0, PETSC_COMM_WORLD));
  PetscCall(VecRestoreArrayRead(x, &own));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ScatterFromFirstRank(const std::vector<PetscScalar> &whole, Vec x) {
  Parts parts;
  PetscScalar *own;

  PetscFunctionBeginUser;
  PetscCall(GetParts(x, &parts));
  PetscCall(VecGetArrayWrite(x, &own));
  PetscCallMPI(MPI_Scatterv(whole.data(), parts.count.data(), parts.first.data(), MPIU_SCALAR, own,
                            parts.count[parts.rank], MPIU_SCALAR, 0, PETSC_COMM_WORLD));
  PetscCall(VecRestoreArrayWrite(x, &own));
  PetscFunctionReturn(kSuccess);
}
