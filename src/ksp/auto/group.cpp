#include "ksp/auto/group.hpp"

#include <limits>

namespace slant::automatic {

Group::~Group() {
  if (!gathers()) return;
  (void)MPI_Comm_free(&members_); // a destructor has no one to tell
  if (leads()) (void)MPI_Comm_free(&leaders_);
}

PetscErrorCode Group::Form(MPI_Comm comm, std::uint64_t key, Count most_ranks, PetscInt own_rows) {
  struct Rank {
    std::uint64_t key, rows;
  };
  const Rank own{key, std::uint64_t(own_rows)};
  std::vector<Rank> all;
  PetscMPIInt rank, ranks, own_leader = 0;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCallMPI(MPI_Comm_size(comm, &ranks));
  SlantCall(all.resize(ranks), new_addresses_.resize(ranks));
  PetscCallMPI(MPI_Allgather(&own, 2, MPI_UINT64_T, all.data(), 2, MPI_UINT64_T, comm));
  Count group_rows = 0;
  for (int k = 0, group = 0, leader = 0; k < ranks; ++k) {
    const bool is_full =
        k - leader >= most_ranks || group_rows + Count(all[k].rows) > std::numeric_limits<Index>::max() / 2;
    if (k > 0 && (is_full || all[k].key != all[leader].key)) ++group, leader = k, group_rows = 0;
    if (k == rank) own_leader = leader, first_row_ = all_rows_ - group_rows;
    new_addresses_[k] = address_of(group, group_rows);
    group_rows += Count(all[k].rows), all_rows_ += Count(all[k].rows);
    if (k >= rank && group == rank_of(new_addresses_[rank])) rows_ = group_rows;
  }

  if (count() == ranks) {
    leaders_ = comm;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCallMPI(MPI_Comm_split(comm, own_leader, rank, &members_));
  PetscCallMPI(MPI_Comm_split(comm, rank == own_leader ? 0 : MPI_UNDEFINED, rank, &leaders_));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant::automatic
