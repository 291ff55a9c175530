// Consecutive ranks whose rows are gathered onto the first of them, their leader. The global numbering stays as it is.
#pragma once

#include "distributed/numbering.hpp"
#include "glue/petsc.hpp"

namespace slant::automatic {

class Group {
public:
  Group() = default;
  Group(const Group &) = delete;
  Group &operator=(const Group &) = delete;
  ~Group();

  // Collective. Up to so many ranks with the same key form a group.
  PetscErrorCode Form(MPI_Comm comm, std::uint64_t key, Count most_ranks, PetscInt own_rows);

  // Whether any group has several ranks.
  bool gathers() const { return members_ != MPI_COMM_NULL; }
  bool leads() const { return leaders_ != MPI_COMM_NULL; }
  MPI_Comm leaders() const { return leaders_; }
  MPI_Comm members() const { return members_; }
  int count() const { return rank_of(new_addresses_.back()) + 1; }
  // Of the whole group.
  Count rows() const { return rows_; }
  Count first_row() const { return first_row_; }
  Count all_rows() const { return all_rows_; }
  // Of each rank's first row, among the leaders.
  const std::vector<Address> &new_addresses() const { return new_addresses_; }

  // Collective on a group that gathers.
  template <class T>
  PetscErrorCode Broadcast(T *message) const {
    PetscFunctionBegin;
    PetscCallMPI(MPI_Bcast(message, sizeof(T), MPI_BYTE, 0, members_));
    PetscFunctionReturn(PETSC_SUCCESS);
  }

private:
  MPI_Comm members_ = MPI_COMM_NULL, leaders_ = MPI_COMM_NULL;
  Count rows_ = 0, first_row_ = 0, all_rows_ = 0;
  std::vector<Address> new_addresses_;
};

} // namespace slant::automatic
