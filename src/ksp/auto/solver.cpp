#include "ksp/auto/solver.hpp"

namespace slant::automatic {
namespace {

// An error handler that hands all but a lack of memory to the one before it.
PetscErrorCode HideLackOfMemory(MPI_Comm comm, int line, const char *function, const char *file, PetscErrorCode code,
                                PetscErrorType type, const char *message, void *) {
  if (code == PETSC_ERR_MEM || PetscPopErrorHandler() != PETSC_SUCCESS) return code;
  (void)PetscError(comm, line, function, file, code, type, "%s", message);
  (void)PetscPushErrorHandler(HideLackOfMemory, nullptr);
  return code;
}

PetscErrorCode CheckShape(Mat A) {
  PetscInt rows, cols;

  PetscFunctionBegin;
  PetscCall(MatGetSize(A, &rows, &cols));
  PetscCheck(rows == cols, PetscObjectComm(AsObject(A)), PETSC_ERR_ARG_SIZ,
             "The matrix is %" PetscInt_FMT " x %" PetscInt_FMT ", but slant solves only square systems", rows, cols);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A row without entries to count is taken for one of a stencil.
PetscErrorCode MeanEntries(Mat A, double *entries) {
  constexpr double kUsualRow = 7;
  const MPI_Comm comm = PetscObjectComm(AsObject(A));
  PetscMPIInt ranks;
  PetscInt rows;
  bool gives_entries;

  PetscFunctionBegin;
  PetscCall(GivesEntries(A, &gives_entries));
  PetscCall(MatGetLocalSize(A, &rows, nullptr));
  *entries = kUsualRow * double(rows);
  if (gives_entries) PetscCall(CountEntries(A, entries));
  PetscCallMPI(MPI_Comm_size(comm, &ranks));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, entries, 1, MPI_DOUBLE, MPI_SUM, comm));
  *entries /= ranks;
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

void Solver::configure(const Settings &settings) {
  if (std::exchange(memory_.settings, settings) == settings) return;
  reset();
}

void Solver::reset() {
  site_.reset();
  memory_.ladders = {};
  demand_ = {};
  outcome_ = {};
}

PetscErrorCode Solver::SetCoordinates(PetscInt dimension, PetscInt sets, const PetscReal coordinates[]) {
  pc_->setupcalled = {};
  return memory_.near_null_space.SetCoordinates(dimension, sets, coordinates);
}

void Solver::leave() {
  if (site_ && site_->place().group().gathers()) memory_.ladders = {}; // which only the leaders have kept up
  site_.reset();
}

bool Solver::may_stay(PetscInt rows, bool may_gather) {
  Place &place = site_->place();
  const auto [resized, waiting] = place.everyone().totals(rows != place.own_rows(), !RepaysStart(demand_));
  return resized == 0 && (may_gather || !place.group().gathers()) && (!place.location().awaits_work || waiting > 0);
}

// The program's own functions need every rank, so with them no rows are gathered.
PetscErrorCode Solver::Settle() {
  bool may_gather, stays = false;
  std::unique_ptr<Site> site;
  PetscInt rows;

  PetscFunctionBegin;
  PetscCall(IsItsEntries(pc_->mat, &may_gather));
  may_gather = may_gather && settings().kind != Kind::Given;
  PetscCall(MatGetLocalSize(pc_->mat, &rows, nullptr));
  if (site_) SlantCall(stays = may_stay(rows, may_gather));
  if (stays) PetscFunctionReturn(PETSC_SUCCESS);
  leave();
  PetscCall(CheckShape(pc_->mat));
  PetscCall(MeanEntries(pc_->pmat, &demand_.entries));
  SlantCall(site = std::make_unique<Site>(pc_, memory_));
  PetscCall(site->place().Take(PetscObjectComm(AsObject(pc_)), settings(), demand_, rows, may_gather));
  if (site->place().lacks_gpu()) demand_.obstacle = "a GPU could not be started";
  else site_ = std::move(site);
  if (!site_) PetscCall(Settle());
  PetscFunctionReturn(PETSC_SUCCESS);
}

template <class Work>
PetscErrorCode Solver::AtSite(const Work &work) {
  constexpr std::size_t kMegabyte = 1'000'000;
  std::optional<MemoryCap> cap;
  PetscStream stream;

  PetscFunctionBegin;
  PetscCall(Settle());
  const bool may_move = site_->place().location().gpu && settings().processor == Processor::Auto;
  if (settings().gpu_megabytes) cap.emplace(*settings().gpu_megabytes * kMegabyte);
  PetscCall(stream.Join(executor()));
  if (may_move) PetscCall(PetscPushErrorHandler(HideLackOfMemory, nullptr));
  const PetscErrorCode status = work(*site_);
  if (may_move) PetscCall(PetscPopErrorHandler());
  if (status == PETSC_SUCCESS) PetscFunctionReturn(PETSC_SUCCESS);

  if (site_->has_programs_error()) PetscCall(status);
  leave();
  if (!may_move || status != PETSC_ERR_MEM) PetscCall(status);
  PetscCall(PetscInfo(pc_, "The GPU's memory has run out; going on on the host\n"));
  demand_.obstacle = "the system does not fit in the GPU's memory";
  PetscCall(AtSite(work));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Solver::SetUp() {
  PetscFunctionBegin;
  PetscCall(AtSite([](Site &site) { return site.SetUp(); }));
  is_newly_set_up_ = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Solver::Apply(Operation operation, Vec r, Vec z) {
  PetscFunctionBegin;
  PetscCheck(!is_solving_, PetscObjectComm(AsObject(pc_)), PETSC_ERR_ORDER,
             "The automatic preconditioner cannot be applied during its own solve");
  PetscCall(AtSite([&](Site &site) { return site.Apply(operation, r, z); }));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Solver::Solve(KSP ksp) {
  Referee referee(ksp);

  PetscFunctionBegin;
  ksp->its = 0;
  is_solving_ = true;
  const PetscErrorCode status = AtSite([&](Site &site) { return site.Solve(ksp, referee, &outcome_); });
  is_solving_ = false;
  PetscCall(status);
  ksp->reason = outcome_.reason;
  ksp->rnorm = outcome_.norm;
  if (site_->place().location().awaits_work)
    NoteHostWork(demand_, ksp->its + (is_newly_set_up_ ? kIterationsOfSetUp : 0));
  is_newly_set_up_ = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Solver::BuildSolution(KSP ksp, Vec x) {
  return is_solving_ ? site_->GetIterate(x) : VecCopy(ksp->vec_sol, x);
}

PetscErrorCode Solver::WithBlock(const BlockWork &work) {
  const auto on_block = [&](Site &site) -> PetscErrorCode {
    PetscCall(site.FollowBlock());
    return site.place().OnAll([&] { return work(site.place().executor(), site.block()); });
  };
  is_newly_set_up_ = true;
  return is_solving_ ? on_block(*site_) : AtSite(on_block);
}

} // namespace slant::automatic
