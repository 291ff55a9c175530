// All that the automatic solver keeps at one place: the matrices, the null spaces, a preconditioner and the vectors.
// Its functions are collective on all ranks, and fail on all, after which it must not be used again. Only an error of
// the program's own functions stays on its rank, and leaves it usable.
#pragma once

#include "ksp/auto/given_pc.hpp"
#include "ksp/auto/refinement.hpp"
#include "ksp/auto/resident.hpp"
#include "ksp/auto/rungs.hpp"
#include "pc/amg/near_null_space.hpp"

#include <petsc/private/pcimpl.h>

namespace slant::automatic {

// What outlives a place.
struct Memory {
  Settings settings;
  NearNullSpace near_null_space;
  std::array<Ladder, 2> ladders; // for the matrix and its transpose, on the leaders
};

// Of the last setup or solve, for the view. Only the leaders know it.
struct Account {
  std::optional<Traits> traits; // of the preconditioning matrix, or else of the operator
  const char *format = nullptr; // null if the product is the program's own
  std::optional<Choice> choice;
  std::string details;
  std::vector<Failure> failures;
  bool product_copies = false, preconditioner_copies = false;
};

class Site : private Tactics {
public:
  Site(PC pc, Memory &memory) : pc_(pc), memory_(memory) {}

  Place &place() { return place_; }
  // Whether the last error was one of the program's own functions. Asking resets that.
  bool has_programs_error() { return std::exchange(has_programs_error_, false); }
  const Account &account() const { return account_; }

  // Of the automatic preconditioner, for the matrices as they are now.
  PetscErrorCode SetUp();
  PetscErrorCode Apply(Operation operation, Vec r, Vec z);
  PetscErrorCode Solve(KSP ksp, Referee &referee, Outcome *outcome);
  // Within a monitor or a test.
  PetscErrorCode GetIterate(Vec x);
  // For a given preconditioner that is one of Slant's.
  PetscErrorCode FollowBlock();
  const Csr &block() { return resident_of_preconditioner().corner(); }

private:
  // The preconditioner of the matrix, or of its transpose.
  struct Side {
    Kind kind = Kind::Auto;
    std::unique_ptr<OwnPreconditioner> preconditioner;
    Version version;     // that it was made for
    bool is_due = false; // for an update, if the matrix has changed
  };

  PetscErrorCode Follow(Operation operation);
  PetscErrorCode FollowModes();
  PetscErrorCode FollowNullSpace(Mat A);
  PetscErrorCode Analyse();
  PetscErrorCode SolveHere(Referee &referee, bool is_guess_zero, Outcome *outcome);
  PetscErrorCode Next(const Budget &budget, std::optional<Attempt> *attempt) override;
  PetscErrorCode GiveUp(const Failure &failure) override;
  const char *Build(const Choice &choice);

  bool is_given() const { return memory_.settings.kind == Kind::Given; }
  Side &side() { return sides_[operation_ == Operation::Plain ? 0 : 1]; }
  Ladder &ladder() { return memory_.ladders[operation_ == Operation::Plain ? 0 : 1]; }
  Resident &resident_of_preconditioner() { return residents_[pc_->pmat == pc_->mat ? 0 : 1]; }

  PoolTrimmer trimmer_;
  PC pc_;
  Memory &memory_;
  Place place_;
  std::array<Resident, 2> residents_; // the operator, and another preconditioning matrix
  std::optional<amg::Modes> modes_;
  PetscObjectId null_space_id_ = 0;
  NullBasis null_space_;
  std::array<Side, 2> sides_;
  ProgramsParts programs_{place_};
  std::optional<Refinement> refinement_;
  Account account_;
  bool has_programs_error_ = false;

  // Of the call under way.
  Operation operation_ = Operation::Plain;
  bool has_operator_ = false; // as entries
  Analysis *of_operator_ = nullptr, *of_preconditioner_ = nullptr;
  Version basis_; // of the second
};

} // namespace slant::automatic
