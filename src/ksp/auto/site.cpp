#include "ksp/auto/site.hpp"

#include "ksp/auto/gathering.hpp"

#include <petsc/private/matimpl.h>

namespace slant::automatic {
namespace {

// Outside a solve, the ladder is asked as if one of PETSc's default length began.
constexpr Budget kUsualBudget{10'000, 5};
constexpr Count kGpuInCores = 100; // how much faster it iterates

// Turns work that throws into a function with a status.
template <class Work>
auto Catching(const Work &work) {
  return [&work]() -> PetscErrorCode {
    SlantCall(work());
    return PETSC_SUCCESS;
  };
}

Multiplication ProductOf(const Executor &exec, Analysis &matrix) {
  const double flops = 2 * double(matrix.share().corner.entries + matrix.share().outside->size());
  return [exec, flops, &matrix](const Product &product) -> PetscErrorCode {
    PetscCall(PetscLogEventBegin(MAT_Mult, 0, 0, 0, 0));
    PetscCall(RunLogged(exec, events.mult, Mat(), flops, [&] { matrix.product().apply(product); }));
    return PetscLogEventEnd(MAT_Mult, 0, 0, 0, 0);
  };
}

} // namespace

PetscErrorCode Site::SetUp() {
  std::optional<Attempt> attempt;

  PetscFunctionBegin;
  for (Side &each : sides_) each.is_due = true;
  PetscCall(Follow(Operation::Plain));
  PetscCall(FollowModes());
  PetscCall(place_.OnLeaders([&] { return Next(kUsualBudget, &attempt); }));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Site::Apply(Operation operation, Vec r, Vec z) {
  std::optional<Attempt> attempt;
  Buffer<Scalar> values;
  bool has_failed;
  const auto apply = [&]() -> PetscErrorCode {
    PetscCall(Next(kUsualBudget, &attempt));
    if (attempt) PetscCall(attempt->precondition(values.data(), values.data()));
    return PETSC_SUCCESS;
  };

  PetscFunctionBegin;
  PetscCall(Follow(operation));
  PetscCall(place_.OnLeaders(Catching([&] { values = {place_.executor(), place_.rows()}; })));
  PetscCall(place_.Fetch(r, values.data()));
  PetscCall(place_.OnLeaders(apply));
  PetscCall(place_.Deliver(values.data(), z));
  SlantCall(has_failed = place_.everyone().any(place_.group().leads() && !attempt));
  if (has_failed) PetscCall(FillWithInfinity(z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// An error in the program's own functions goes straight up, as in stock solvers: the other ranks may be anywhere.
PetscErrorCode Site::Solve(KSP ksp, Referee &referee, Outcome *outcome) {
  const bool leads = place_.group().leads();

  PetscFunctionBegin;
  PetscCall(Follow(ksp->transpose_solve ? Operation::Transposed : Operation::Plain));
  if (!refinement_) PetscCall(place_.OnAll(Catching([&] { refinement_.emplace(place_); })));
  PetscCall(FollowNullSpace(pc_->mat));
  PetscCall(place_.Fetch(ksp->vec_rhs, refinement_->rhs()));
  if (!ksp->guess_zero) PetscCall(place_.Fetch(ksp->vec_sol, refinement_->solution()));
  referee.attend(place_.group());
  PetscErrorCode status = leads ? SolveHere(referee, ksp->guess_zero, outcome) : referee.End(outcome);
  PetscCall(programs_.Close());
  has_programs_error_ = programs_.has_failed() || referee.has_failed();
  if (has_programs_error_) PetscCall(status);
  if (leads) status = place_.leaders().Conclude(status);
  if (leads) PetscCall(referee.End(outcome));
  PetscCall(place_.group().gathers() ? place_.everyone().Conclude(status) : status);
  PetscCall(place_.Deliver(refinement_->solution(), ksp->vec_sol));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Site::SolveHere(Referee &referee, bool is_guess_zero, Outcome *outcome) {
  const Analysis *const sized = of_operator_ ? of_operator_ : of_preconditioner_;
  const std::size_t earlier_failures = ladder().failures().size();
  Multiplication multiply;
  PetscBool is_finite_difference;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare(AsObject(pc_->mat), MATMFFD, &is_finite_difference));
  if (of_operator_) SlantCall(multiply = ProductOf(place_.executor(), *of_operator_));
  else PetscCall(programs_.OpenProduct(pc_->mat, operation_, &multiply));
  const Problem problem{std::move(multiply),     of_operator_, sized, !is_finite_difference, null_space_, is_guess_zero,
                        memory_.settings.restart};
  PetscCall(refinement_->Solve(problem, *this, referee, outcome));
  account_.product_copies = !of_operator_ && programs_.product_copies();
  if (outcome->reason < 0 && outcome->reason != KSP_DIVERGED_ITS) ladder().forget_since(earlier_failures);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Site::GetIterate(Vec x) {
  const Scalar *iterate = nullptr;

  PetscFunctionBegin;
  PetscCall(place_.OnLeaders([&] { return refinement_->GetIterate(&iterate); }));
  PetscCall(place_.Deliver(iterate, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Site::FollowBlock() {
  return place_.OnAll([&] { return resident_of_preconditioner().Follow(place_, pc_->pmat); });
}

PetscErrorCode Site::Follow(Operation operation) {
  const auto follow_both = [&]() -> PetscErrorCode {
    if (has_operator_) PetscCall(residents_[0].Follow(place_, pc_->mat));
    if (!is_given() && !(has_operator_ && pc_->pmat == pc_->mat))
      PetscCall(resident_of_preconditioner().Follow(place_, pc_->pmat));
    return PETSC_SUCCESS;
  };

  PetscFunctionBegin;
  operation_ = operation;
  PetscCall(IsItsEntries(pc_->mat, &has_operator_));
  PetscCall(place_.OnAll(follow_both));
  PetscCall(place_.OnLeaders([&] { return Analyse(); }));
  if (!modes_) PetscCall(FollowModes());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Site::Analyse() {
  PetscFunctionBegin;
  PetscCall(RunLogged(place_.executor(), events.pack, Mat(), 0, [&] {
    of_operator_ = has_operator_ ? &residents_[0].analysis(place_, operation_) : nullptr;
    of_preconditioner_ = is_given() ? nullptr : &resident_of_preconditioner().analysis(place_, operation_);
  }));
  basis_ = resident_of_preconditioner().version();
  // A definite matrix beside a saddle point is meant for a preconditioner that is told the fields.
  if (of_operator_ && of_preconditioner_ && of_operator_->traits().is_saddle_point() &&
      !of_preconditioner_->traits().is_saddle_point())
    of_preconditioner_ = of_operator_, basis_ = residents_[0].version();
  if (of_preconditioner_) SlantCall(ladder().follow(of_preconditioner_->traits(), basis_.values));
  const Analysis *const described = of_preconditioner_ ? of_preconditioner_ : of_operator_;
  account_.traits = described ? std::optional(described->traits()) : std::nullopt;
  account_.format = of_operator_ ? name_of(of_operator_->product().corner().format()) : nullptr;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// More modes than multigrid takes are left out.
PetscErrorCode Site::FollowModes() {
  NearNullSpace &space = memory_.near_null_space;
  PetscBool has_constants = PETSC_FALSE;
  PetscInt count = 0, rows;
  bool has_changed = false;
  const auto take_modes = [&]() -> PetscErrorCode {
    const bool gathers = place_.group().gathers();
    PetscCall(space.Get(gathers ? Executor::host() : place_.executor(), Index(rows), &*modes_));
    if (gathers) PetscCall(GatherModes(place_, &*modes_));
    return PETSC_SUCCESS;
  };

  PetscFunctionBegin;
  if (!is_given()) PetscCall(space.Choose(pc_->pmat, &has_changed));
  if (modes_ && !has_changed) PetscFunctionReturn(PETSC_SUCCESS);
  sides_ = {};
  modes_.emplace();
  if (space.chosen()) PetscCall(MatNullSpaceGetVecs(space.chosen(), &has_constants, &count, nullptr));
  if (count == 0 || count + PetscInt(has_constants) > amg::kLargestBlock) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatGetLocalSize(pc_->pmat, &rows, nullptr));
  PetscCall(place_.OnAll(take_modes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Site::FollowNullSpace(Mat A) {
  MatNullSpace space;
  PetscObjectId id = 0;
  PetscBool has_constants = PETSC_FALSE;
  PetscInt count = 0;
  const Vec *vectors;

  PetscFunctionBegin;
  PetscCall((operation_ == Operation::Plain ? MatGetNullSpace : MatGetTransposeNullSpace)(A, &space));
  if (space) PetscCall(PetscObjectGetId(AsObject(space), &id));
  if (std::exchange(null_space_id_, id) == id) PetscFunctionReturn(PETSC_SUCCESS);
  if (space) PetscCall(MatNullSpaceGetVecs(space, &has_constants, &count, &vectors));
  null_space_ = {bool(has_constants), {}};
  PetscCall(place_.OnAll(Catching([&] {
    for (PetscInt k = 0; k < count; ++k) null_space_.vectors.emplace_back(place_.executor(), place_.rows());
  })));
  for (PetscInt k = 0; k < count; ++k) PetscCall(place_.Fetch(vectors[k], null_space_.vectors[k].data()));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Site::Next(const Budget &budget, std::optional<Attempt> *attempt) {
  const Executor &exec = place_.executor();
  Ladder::Problem problem{memory_.settings, of_preconditioner_ ? &of_preconditioner_->traits() : nullptr,
                          of_operator_ ? &of_operator_->traits() : nullptr, false,
                          place_.executor().on_device() ? kGpuInCores * place_.leaders().count()
                                                        : place_.leaders().count()};

  PetscFunctionBegin;
  attempt->reset();
  if (is_given()) PetscCall(SuitsCg(pc_, &problem.given_suits_cg));
  if (of_preconditioner_ && !of_preconditioner_->traits().is_finite) PetscFunctionReturn(PETSC_SUCCESS);
  for (const char *fault = ""; fault;) {
    std::optional<Choice> choice;
    SlantCall(choice = ladder().choose(problem, budget); account_.failures = ladder().failures());
    if (!choice) PetscFunctionReturn(PETSC_SUCCESS);
    fault = nullptr;
    if (!is_given()) PetscCall(RunLogged(exec, events.update, PC(), 0, [&] { fault = Build(*choice); }));
    if (fault)
      SlantCall(ladder().give_up(
          {choice->method, choice->kind, fault, 0, kNever, choice->most_multiplications ? Blame::Cost : Blame::SetUp}));
    else account_.choice = attempt->emplace(Attempt{*choice, {}, {}}).choice;
  }

  if (is_given()) {
    PetscCall(programs_.OpenPreconditioner(pc_, operation_, &**attempt));
    account_.preconditioner_copies = programs_.preconditioner_copies();
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  OwnPreconditioner &own = *side().preconditioner;
  (*attempt)->jacobi = own.as_weights();
  SlantCall(account_.details = own.describe(); (*attempt)->precondition = [exec, &own](const Scalar *r, Scalar *z) {
    return RunLogged(exec, own.flops(), [&] { own.apply(r, z); });
  });
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A preconditioner that the program lets lag is brought up to date before it is blamed.
PetscErrorCode Site::GiveUp(const Failure &failure) {
  PetscFunctionBegin;
  PetscCall(PetscInfo(pc_, "A pass ended after %" PetscInt64_FMT " iterations: %s\n", PetscInt64(failure.iterations),
                      failure.cause));
  if (!is_given() && side().version.values != basis_.values) side().is_due = true;
  else SlantCall(ladder().give_up(failure));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Returns what went wrong, on every leader, or null.
const char *Site::Build(const Choice &choice) {
  const Kind kind = choice.kind;
  Side &own = side();
  const bool is_due = std::exchange(own.is_due, false);
  if (kind != own.kind || (is_due && own.version.pattern != basis_.pattern)) own = {};
  if (own.preconditioner && (!is_due || own.version.values == basis_.values)) return nullptr;

  if (!own.preconditioner)
    own.preconditioner = make_preconditioner(choice, place_.executor(), place_.leaders(), *of_preconditioner_, *modes_);
  const char *const fault = own.preconditioner->update(*of_preconditioner_);
  own.kind = kind, own.version = basis_;
  if (!place_.leaders().any(fault != nullptr)) return nullptr;
  own = {};
  return fault ? fault : "its setup failed on another rank";
}

} // namespace slant::automatic
