#include "glue/outside.hpp"

#include "distributed/matrix.hpp"
#include "glue/local_csr.hpp"

#include <algorithm>
#include <vector>

namespace slant {

PetscErrorCode GetOutsideEntries(const Executor &exec, Mat A, Entries *entries) {
  const PetscInt *columns, *first_column;
  PetscMPIInt rank, ranks;
  PetscBool is_aij;
  OwnedMat converted;
  Mat outside;
  LocalCsr csr;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(PetscObjectComm(AsObject(A)), &rank));
  PetscCallMPI(MPI_Comm_size(PetscObjectComm(AsObject(A)), &ranks));
  PetscCall(PetscObjectBaseTypeCompare(AsObject(A), MATMPIAIJ, &is_aij));
  if (!is_aij) {
    PetscCall(ConvertToAij(A, &converted));
    A = converted.get();
  }
  PetscCall(MatGetOwnershipRangesColumn(A, &first_column));
  PetscCall(MatMPIAIJGetSeqAIJ(A, nullptr, &outside, &columns));
  PetscCall(csr.Get(exec, outside));
  const auto read = [&](const Csr &block) {
    std::vector<Address> addresses(block.cols);
    std::transform(columns, columns + block.cols, addresses.begin(), [&](PetscInt column) {
      const auto owner = int(std::upper_bound(first_column, first_column + ranks, column) - first_column - 1);
      return address_of(owner, column - first_column[owner]);
    });
    const Buffer<Address> ghosts(exec, addresses);
    return outside_entries(
        exec, {as_blocks(block), Numbering(rank, block.rows).view(), {rank, 1, 0, block.cols, ghosts.data()}});
  };
  SlantCall(*entries = read(csr.view()));
  PetscCall(csr.Restore());
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
