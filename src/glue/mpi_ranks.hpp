// Ranks behind a communicator. Their messages go through PetscSF.
#pragma once

#include "distributed/ranks.hpp"
#include "glue/petsc.hpp"

namespace slant {

class MpiRanks final : public Ranks {
public:
  explicit MpiRanks(MPI_Comm comm);

  int own() const override { return own_; }
  int count() const override { return count_; }
  std::vector<Count> gather(Count number) override;
  // The channel must not outlive these ranks.
  std::unique_ptr<Channel> channel(const Executor &exec, const std::vector<Parcel> &outgoing) override;

  // Collective. Ends any work that used these ranks, with the status that it had here. Raises the same error on every
  // rank if it failed on any.
  PetscErrorCode Conclude(PetscErrorCode status);

private:
  void add_up(double *sums, int count) override;
  PetscErrorCode Meet(PetscErrorCode status, double *sums, int count);

  MPI_Comm comm_;
  PetscMPIInt own_ = 0, count_ = 1;
  PetscErrorCode failure_ = PETSC_SUCCESS; // that all ranks know of, until they conclude
  PetscMPIInt failed_rank_ = 0;
};

} // namespace slant
