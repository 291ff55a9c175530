// The ranks and the executor that solve a system, and the way of the program's vectors there and back.
#pragma once

#include "glue/mpi_ranks.hpp"
#include "glue/operands.hpp"
#include "ksp/auto/group.hpp"
#include "ksp/auto/location.hpp"
#include "ksp/auto/relay.hpp"

namespace slant::automatic {

class Place {
public:
  // All of it is collective on `comm`.
  PetscErrorCode Take(MPI_Comm comm, const Settings &settings, const Demand &demand, PetscInt own_rows,
                      bool may_gather);

  // Whether a GPU that was picked is full, taken or too old. The place is of no use then.
  bool lacks_gpu() const { return lacks_gpu_; }
  const Location &location() const { return location_; }
  const Group &group() const { return group_; }
  // The host's on a rank that does not lead.
  const Executor &executor() const { return exec_; }
  Count rows() const { return group_.leads() ? group_.rows() : 0; }
  PetscInt own_rows() const { return own_rows_; }
  // These two only if the group gathers.
  const Relay &relay() const { return relay_; }
  const Relay::Starts &row_starts() const { return row_starts_; }
  MpiRanks &everyone() { return *everyone_; }
  // Only where this rank leads.
  MpiRanks &leaders() { return *leaders_; }

  // Between a vector and rows() values in the executor's memory.
  PetscErrorCode Fetch(Vec from, Scalar *to);
  PetscErrorCode Deliver(const Scalar *from, Vec to);

  // Runs `work` on every rank, or on the leaders. An error on any of them is raised on all.
  template <class Work>
  PetscErrorCode OnAll(const Work &work) {
    return everyone_->Conclude(work());
  }
  template <class Work>
  PetscErrorCode OnLeaders(const Work &work) {
    const PetscErrorCode status = group_.leads() ? leaders_->Conclude(work()) : PetscErrorCode(PETSC_SUCCESS);
    return group_.gathers() ? everyone_->Conclude(status) : status;
  }

private:
  PetscErrorCode Start(bool needs_gpu);
  PetscErrorCode Reach(Vec v, Access access, Operand *operand, bool *is_beside) const;

  Location location_;
  bool lacks_gpu_ = false;
  Group group_;
  Executor exec_ = Executor::host();
  std::optional<MpiRanks> everyone_, leaders_;
  PetscInt own_rows_ = 0;
  Relay relay_;
  Relay::Starts row_starts_;
};

} // namespace slant::automatic
