// The automatic solver of one preconditioner's matrices. It settles where to solve, and moves: to the GPU once there is
// enough work, and to the host if the GPU is too small. All of it is collective.
#pragma once

#include "ksp/auto/site.hpp"

namespace slant::automatic {

class Solver final : public BlockKeeper {
public:
  // The preconditioner must outlive it. It is the automatic one, unless the settings say that it is given.
  explicit Solver(PC pc) : pc_(pc) {}

  // Other settings make it start afresh.
  void configure(const Settings &settings);
  // For other matrices, of any size.
  void reset();
  PetscErrorCode SetCoordinates(PetscInt dimension, PetscInt sets, const PetscReal coordinates[]);

  // Picks the place, unless that is done.
  PetscErrorCode Settle();
  PetscErrorCode SetUp();
  PetscErrorCode Apply(Operation operation, Vec r, Vec z);
  PetscErrorCode Solve(KSP ksp);
  // Within a monitor or a test, or after the solve.
  PetscErrorCode BuildSolution(KSP ksp, Vec x);

  Executor executor() const override { return site_ ? site_->place().executor() : Executor::host(); }
  PetscErrorCode WithBlock(const BlockWork &work) override;

  const Settings &settings() const { return memory_.settings; }
  const Outcome &outcome() const { return outcome_; }
  // Null before it has settled.
  Site *site() const { return site_.get(); }

private:
  void leave();
  bool may_stay(PetscInt rows, bool may_gather);
  template <class Work>
  PetscErrorCode AtSite(const Work &work);

  PC pc_;
  Memory memory_;
  Demand demand_{};
  std::unique_ptr<Site> site_;
  Outcome outcome_;
  bool is_solving_ = false, is_newly_set_up_ = false;
};

} // namespace slant::automatic
