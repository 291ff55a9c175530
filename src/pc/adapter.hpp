// The PETSc side of a preconditioner with a plan on each rank: where it runs, when its plan is rebuilt, and how
// it fails.
#pragma once

#include "glue/mpi_ranks.hpp"
#include "glue/operands.hpp"
#include "glue/revision.hpp"
#include "pc/off_rank.hpp"
#include "pc/preconditioner.hpp"

#include <array>
#include <cstdio>
#include <cstring>
#include <functional>

namespace slant {

// z = M^-1 r on arrays. r may be z.
using Preconditioning = std::function<PetscErrorCode(const Scalar *r, Scalar *z)>;

// A solver that keeps its own copy of the diagonal block, where it works.
class BlockKeeper {
public:
  virtual ~BlockKeeper() = default;

  virtual Executor executor() const = 0;
  // Collective. Calls work(exec, block), and again on the host if the GPU's memory runs out.
  using BlockWork = std::function<PetscErrorCode(const Executor &, const Csr &)>;
  virtual PetscErrorCode WithBlock(const BlockWork &work) = 0;
};

class PcAdapter {
public:
  virtual ~PcAdapter() = default;

  // The constructor that a type registers with PETSc.
  template <class Type>
  static PetscErrorCode Create(PC pc) {
    PetscFunctionBegin;
    SlantCall(Install(pc, std::make_unique<Type>()));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  // Null for a preconditioner of another type.
  template <class Type = PcAdapter>
  static Type *Of(PC pc) {
    return dynamic_cast<Type *>(Find(pc));
  }

  // Raises an error for another type, and before the setup.
  static PetscErrorCode OfSetUp(PC pc, const PcAdapter **adapter);

  // After a change of settings: the next application sets up from the start.
  void Invalidate();

  // For a solver that works on arrays. Empty if applying it takes more than its plan, or it is elsewhere.
  PetscErrorCode Lend(const Executor &exec, Operation operation, Preconditioning *lent);
  // While that solver lives, setups take place where it is, and read its copy.
  void SetUpBeside(std::weak_ptr<BlockKeeper> keeper) { keeper_ = std::move(keeper); }

  PetscErrorCode SetPrecision(Precision precision);
  bool spans_ranks() const { return ranks_ != nullptr; }
  PetscInt failed_row() const { return failed_row_; }
  // Null before the setup.
  const Preconditioner *plan() const { return plan_.get(); }
  virtual PetscLogEvent apply_event() const = 0;

protected:
  virtual PetscErrorCode SetFromOptions(OptionItems PetscOptionsObject) = 0;
  // Collective. The viewer is an ASCII one. The second follows a setup, but some ranks may have no plan.
  virtual PetscErrorCode ViewMethod(PetscViewer viewer) const = 0;
  virtual PetscErrorCode ViewPlan(PetscViewer viewer) const = 0;
  // What is wrong with a row on which the plan's update fails, and where to look for help.
  virtual std::string Fault(PetscInt row) const = 0;
  virtual std::string Remedy() const { return {}; }
  virtual PetscErrorCode MakePlan(const Executor &exec, const Csr &matrix,
                                  std::shared_ptr<Preconditioner> *plan) const = 0;
  // Collective, before each setup; and then local, before each update of the plan.
  virtual PetscErrorCode BeforeSetUp() { return PETSC_SUCCESS; }
  virtual PetscErrorCode BeforeUpdate(const Executor &, Preconditioner &) const { return PETSC_SUCCESS; }
  // Makes the plan able to apply its transpose. If that takes a new plan, the next one must be able to.
  virtual PetscErrorCode AddTranspose(Preconditioner &plan, bool *is_added) = 0;
  // Each after the first corrects the result by its residual, which is how ranks exchange boundary values.
  virtual PetscInt sweeps() const { return 1; }

  const Executor &executor() const { return exec_; }

  PC pc_ = nullptr;
  // Only if the plans of all ranks work together, and not each on its diagonal block. All building is then collective.
  std::unique_ptr<MpiRanks> ranks_;
  Precision precision_ = Precision::Full;

private:
  // The location is a guess until the first vectors are seen. After that it may move to the GPU, but never back.
  enum class Location { Unknown, Host, Device };

  static void Install(PC pc, std::unique_ptr<PcAdapter> type);
  static PcAdapter *Find(PC pc);
  PetscErrorCode ReadOptions(OptionItems PetscOptionsObject);
  PetscErrorCode SetUp();
  PetscErrorCode Build(bool on_device, std::optional<Index> *failed);
  PetscErrorCode BuildHere(bool on_device, std::optional<Csr> kept, std::optional<Index> *failed);
  PetscErrorCode Rebuild(bool on_device);
  PetscErrorCode RecordFailure(MPI_Comm comm, std::optional<Index> failed);
  PetscErrorCode Follow(bool wants_device, Operation operation);
  PetscErrorCode FollowVectors(Vec r, Vec z, Operation operation);
  PetscErrorCode Apply(Operation operation, Vec r, Vec z);
  PetscErrorCode Relax(Operation operation, Vec r, Vec z);
  PetscErrorCode OfferSmoothing(KSP ksp);
  PetscErrorCode Smooth(Vec b, Vec x, Vec work, PetscInt steps, bool from_zero);
  PetscErrorCode ApplyPlan(Operation operation, const Scalar *r, Scalar *z);
  PetscErrorCode View(PetscViewer viewer) const;
  void Reset();

  PoolTrimmer trimmer_;
  std::shared_ptr<Preconditioner> plan_;
  std::weak_ptr<BlockKeeper> keeper_;
  Revision revision_, whole_revision_; // of the diagonal block; of the matrix, if the plans span the ranks
  Executor exec_ = Executor::host();
  Location location_ = Location::Unknown;
  PetscInt failed_row_ = -1;
  bool smooths_alone_ = false;       // on every rank
  PetscObjectState set_up_for_ = -1; // the matrix's state
  Operands operands_;
  OutsideBlock outside_;
  Buffer<Scalar> scratch_;
  OwnedVec iterate_, residual_; // of further sweeps, in the matrix's own vector type
};

inline Scalar ToScalar(PetscScalar value) {
  Scalar converted;
  std::memcpy(&converted, &value, sizeof(value));
  return converted;
}

template <class Number>
std::array<char, 64> Printed(Number number) {
  std::array<char, 64> text{};
  const PetscScalar value = number * PetscReal(1);
  const auto re = double(PetscRealPart(value)), im = double(PetscImaginaryPart(value));
  (void)(im == 0 ? std::snprintf(text.data(), text.size(), "%g", re)
                 : std::snprintf(text.data(), text.size(), "%g%+gi", re, im));
  return text;
}

// Sets a member of `Type::options`, and ignores a preconditioner of another type. `rule` says which values are valid.
template <class Type, class Options, class Member, class Value>
PetscErrorCode SetOption(PC pc, Member Options::*member, Value value, bool is_valid = true, const char *rule = "") {
  PetscFunctionBegin;
  PetscValidHeaderSpecific(pc, PC_CLASSID, 1);
  Type *const type = PcAdapter::Of<Type>(pc);
  if (!type || type->options.*member == Member(value)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(is_valid, PetscObjectComm(AsObject(pc)), PETSC_ERR_ARG_OUTOFRANGE, "%s, but is %s", rule,
             Printed(value).data());
  type->options.*member = Member(value);
  type->Invalidate();
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
