// The PETSc side of a preconditioner that sweeps each rank's diagonal block: where it runs, when its plan is rebuilt,
// and how it fails.
#pragma once

#include "glue/operands.hpp"
#include "glue/revision.hpp"
#include "pc/off_rank.hpp"
#include "pc/sweep/plan.hpp"

#include <array>
#include <cstdio>
#include <cstring>

namespace slant {

class SweptPc {
public:
  virtual ~SweptPc() = default;

  // The constructor that a type registers with PETSc.
  template <class Type>
  static PetscErrorCode Create(PC pc) {
    PetscFunctionBegin;
    SlantCall(Install(pc, std::make_unique<Type>()));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  // Null for a preconditioner of another type.
  template <class Type = SweptPc>
  static Type *Of(PC pc) {
    return dynamic_cast<Type *>(Find(pc));
  }

  // After a change of settings: the next application sets up from the start.
  void Invalidate();

  // For a solver on one rank that works on arrays. Null if applying it takes more than its plan, or it is elsewhere.
  PetscErrorCode Lend(const Executor &exec, Operation operation, std::shared_ptr<Preconditioner> *lent);

  PetscErrorCode SetPrecision(Precision precision);
  PetscInt failed_row() const { return failed_row_; }
  // Null before the setup.
  const SweepPlan *plan() const { return plan_.get(); }

protected:
  virtual PetscErrorCode SetFromOptions(OptionItems PetscOptionsObject) = 0;
  // Collective. The viewer is an ASCII one.
  virtual PetscErrorCode ViewMethod(PetscViewer viewer) const = 0;
  virtual PetscErrorCode MakePlan(const Executor &exec, const Csr &matrix, std::shared_ptr<SweepPlan> *plan) const = 0;
  // Collective, before each setup; and then local, before each update of the plan.
  virtual PetscErrorCode BeforeSetUp() { return PETSC_SUCCESS; }
  virtual PetscErrorCode BeforeUpdate(SweepPlan &) const { return PETSC_SUCCESS; }
  // Each after the first corrects the result by its residual, which is how ranks exchange boundary values.
  virtual PetscInt sweeps() const { return 1; }

  PC pc_ = nullptr;
  Precision precision_ = Precision::Full;

private:
  // The location is a guess until the first vectors are seen. After that it may move to the GPU, but never back.
  enum class Location { Unknown, Host, Device };

  static void Install(PC pc, std::unique_ptr<SweptPc> type);
  static SweptPc *Find(PC pc);
  PetscErrorCode ReadOptions(OptionItems PetscOptionsObject);
  PetscErrorCode SetUp();
  PetscErrorCode Build(bool on_device, std::optional<Index> *failed);
  PetscErrorCode RecordFailure(MPI_Comm comm, std::optional<Index> failed);
  PetscErrorCode Follow(bool wants_device, Operation operation);
  PetscErrorCode FollowVectors(Vec r, Vec z, Operation operation);
  PetscErrorCode Apply(Operation operation, Vec r, Vec z);
  PetscErrorCode Relax(Operation operation, Vec r, Vec z);
  PetscErrorCode OfferSmoothing(KSP ksp);
  PetscErrorCode Smooth(Vec b, Vec x, Vec work, PetscInt steps, bool from_zero);
  PetscErrorCode Sweep(Operation operation, const Scalar *r, Scalar *z);
  PetscErrorCode View(PetscViewer viewer) const;
  void Reset();

  PoolTrimmer trimmer_;
  std::shared_ptr<SweepPlan> plan_;
  Revision revision_;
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
  Type *const type = SweptPc::Of<Type>(pc);
  if (!type || type->options.*member == Member(value)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(is_valid, PetscObjectComm(AsObject(pc)), PETSC_ERR_ARG_OUTOFRANGE, "%s, but is %s", rule,
             Printed(value).data());
  type->options.*member = Member(value);
  type->Invalidate();
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
