#include "glue/mpi_ranks.hpp"

#include "glue/sf_channel.hpp"

#include <algorithm>

namespace slant {

MpiRanks::MpiRanks(MPI_Comm comm) : comm_(comm) {
  ThrowOnError([&]() -> PetscErrorCode {
    PetscCallMPI(MPI_Comm_rank(comm, &own_));
    PetscCallMPI(MPI_Comm_size(comm, &count_));
    return PETSC_SUCCESS;
  }());
}

// All reductions have the same length, so a rank that has failed can take part in whichever the others reach next.
PetscErrorCode MpiRanks::Meet(PetscErrorCode status, double *sums, int count) {
  std::array<double, kMostSums + 1> terms{};
  double &failures = terms.back();

  PetscFunctionBegin;
  std::copy_n(sums, count, terms.begin());
  failures = status != PETSC_SUCCESS;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, terms.data(), int(terms.size()), MPI_DOUBLE, MPI_SUM, comm_));
  std::copy_n(terms.begin(), count, sums);
  if (failures == 0) PetscFunctionReturn(PETSC_SUCCESS);

  int code_and_rank[] = {int(status), own_};
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, code_and_rank, 1, MPI_2INT, MPI_MAXLOC, comm_));
  failure_ = PetscErrorCode(code_and_rank[0]);
  failed_rank_ = code_and_rank[1];
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MpiRanks::add_up(double *sums, int count) {
  if (!are_several()) return;
  ThrowOnError(Meet(PETSC_SUCCESS, sums, count));
  if (failure_) throw PetscFailure(failure_, "Rank " + std::to_string(failed_rank_) + " has failed");
}

PetscErrorCode MpiRanks::Conclude(PetscErrorCode status) {
  PetscFunctionBegin;
  if (!are_several()) PetscFunctionReturn(status);
  if (!failure_) PetscCall(Meet(status, nullptr, 0));
  const PetscErrorCode failure = std::exchange(failure_, PetscErrorCode(PETSC_SUCCESS));
  PetscCheck(!failure || status, PETSC_COMM_SELF, failure, "Rank %d has failed", failed_rank_);
  PetscFunctionReturn(failure);
}

std::vector<Count> MpiRanks::gather(Count number) {
  std::vector<Count> all(count_, number);
  check();
  if (are_several() && MPI_Allgather(&number, 1, MPI_INT64_T, all.data(), 1, MPI_INT64_T, comm_) != MPI_SUCCESS)
    throw PetscFailure(PETSC_ERR_MPI, "MPI_Allgather failed");
  return all;
}

std::unique_ptr<Channel> MpiRanks::channel(const Executor &exec, const std::vector<Parcel> &outgoing) {
  return make_sf_channel(exec, *this, comm_, outgoing);
}

} // namespace slant
