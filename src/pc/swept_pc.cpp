#include "pc/swept_pc.hpp"

#include "glue/location.hpp"
#include "glue/log.hpp"

#include <petsc/private/pcimpl.h>
#include <petscdm.h>
#include <slant.h>

#include <limits>
#include <string_view>

const char *const PCSlantOrderings[] = {"coloured",           "natural", "auto", "PCSlantOrdering",
                                        "PC_SLANT_ORDERING_", nullptr};

namespace slant {
namespace {

enum Work { kStagedInput, kStagedOutput, kResidual, kCorrection };

PetscErrorCode Destroy(PC pc) {
  delete static_cast<SweptPc *>(std::exchange(pc->data, nullptr));
  return PETSC_SUCCESS;
}

// Whether the matrix or the grid hands out CUDA vectors.
PetscErrorCode ExpectsDeviceVectors(PC pc, bool *on_device) {
  const auto is_cuda = [](VecType type) { return type && std::string_view(type).find("cuda") != std::string::npos; };
  VecType of_matrix, of_grid = nullptr;

  PetscFunctionBegin;
  PetscCall(MatGetVecType(pc->pmat, &of_matrix));
  if (pc->dm) PetscCall(DMGetVecType(pc->dm, &of_grid));
  *on_device = is_cuda(of_matrix) || is_cuda(of_grid);
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

void SweptPc::Install(PC pc, std::unique_ptr<SweptPc> type) {
  type->pc_ = pc;
  pc->data = type.release();
  pc->ops->setfromoptions = [](PC self, OptionItems items) { return Find(self)->SetFromOptions(items); };
  pc->ops->setup = [](PC self) { return Find(self)->SetUp(); };
  // Older PETSc asks whether the setup failed before it notices new values, so a corrected matrix would fail again.
  pc->ops->setuponblocks = PCSetUp;
  pc->ops->apply = [](PC self, Vec r, Vec z) { return Find(self)->Apply(r, z, false); };
  pc->ops->applytranspose = [](PC self, Vec r, Vec z) { return Find(self)->Apply(r, z, true); };
  pc->ops->view = [](PC self, PetscViewer viewer) { return Find(self)->View(viewer); };
  pc->ops->reset = [](PC self) -> PetscErrorCode {
    Find(self)->Reset();
    return PETSC_SUCCESS;
  };
  pc->ops->destroy = Destroy;
}

SweptPc *SweptPc::Find(PC pc) { return pc->ops->destroy == Destroy ? static_cast<SweptPc *>(pc->data) : nullptr; }

void SweptPc::Invalidate() {
  plan_.reset();
  pc_->setupcalled = {};
}

void SweptPc::Reset() {
  plan_.reset();
  work_ = {};
  location_ = Location::Unknown;
  failed_row_ = -1;
  pc_->failedreason = PC_NOERROR;
}

PetscErrorCode SweptPc::SetUp() {
  bool on_device = location_ == Location::Device;
  std::optional<Index> failed;

  PetscFunctionBegin;
  if (location_ == Location::Unknown) PetscCall(ExpectsDeviceVectors(pc_, &on_device));
  if (location_ == Location::Unknown && on_device) PetscCall(GpuIsEnabled(&on_device));
  PetscCall(Build(on_device, &failed));
  PetscCall(RecordFailure(PetscObjectComm(AsObject(pc_)), failed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SweptPc::Build(bool on_device, std::optional<Index> *failed) {
  Executor exec = Executor::host();
  DiagonalBlock block;

  PetscFunctionBegin;
  // Taken out while it changes, so that an error leaves nothing half built behind.
  std::unique_ptr<SweepPlan> plan = std::move(plan_);
  PetscCall(GetExecutor(on_device, &exec));
  PetscCall(block.Get(exec, pc_->pmat));
  if (exec != exec_) work_ = {};
  if (exec != exec_ || !block.key() || block.key() != pattern_) plan.reset();
  if (!plan) {
    PetscCall(PetscLogEventBegin(events.analyse, pc_, 0, 0, 0));
    PetscCall(MakePlan(exec, block.view(), &plan));
    PetscCall(PetscLogEventEnd(events.analyse, pc_, 0, 0, 0));
  }
  plan->transposed_triangles.reset();
  PetscCall(PetscLogEventBegin(events.update, pc_, 0, 0, 0));
  SlantCall(*failed = plan->update(block.view()));
  PetscCall(PetscLogEventEnd(events.update, pc_, 0, 0, 0));
  plan_ = std::move(plan);
  pattern_ = block.key();
  exec_ = exec;
  PetscCall(block.Restore());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SweptPc::Transpose(std::optional<Index> *failed) {
  DiagonalBlock block;

  PetscFunctionBegin;
  PetscCall(block.Get(exec_, pc_->pmat));
  PetscCall(PetscLogEventBegin(events.analyse, pc_, 0, 0, 0));
  SlantCall(*failed = plan_->transpose(block.view()));
  PetscCall(PetscLogEventEnd(events.analyse, pc_, 0, 0, 0));
  PetscCall(block.Restore());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SweptPc::RecordFailure(MPI_Comm comm, std::optional<Index> failed) {
  constexpr PetscInt kNone = std::numeric_limits<PetscInt>::max();
  PetscInt first_row;

  PetscFunctionBegin;
  PetscCall(MatGetOwnershipRange(pc_->pmat, &first_row, nullptr));
  PetscInt row = failed ? first_row + *failed : kNone;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &row, 1, MPIU_INT, MPI_MIN, comm));
  failed_row_ = row == kNone ? -1 : row;
  pc_->failedreason = row == kNone ? PC_NOERROR : PC_FACTOR_NUMERIC_ZEROPIVOT;
  if (row == kNone) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(!pc_->erroriffailure, comm, PETSC_ERR_MAT_LU_ZRPVT,
             "The pivot of row %" PetscInt_FMT " is zero, missing, singular or not finite; see -pc_%s_diagonal_shift",
             row, AsObject(pc_)->type_name);
  PetscCall(PetscInfo(pc_, "The pivot of row %" PetscInt_FMT " is zero, missing, singular or not finite\n", row));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Rebuilds the plan if the vectors are not where it is, and adds its transpose if that is wanted.
PetscErrorCode SweptPc::FollowVectors(Vec r, Vec z, bool transposed) {
  bool r_on_device, z_on_device, multiplies_on_device = false;
  Executor exec = Executor::host();
  std::optional<Index> failed;

  PetscFunctionBegin;
  PetscCall(IsOnDevice(r, &r_on_device));
  PetscCall(IsOnDevice(z, &z_on_device));
  if (sweeps() > 1) { // stock CUDA products must not be given host vectors
    Mat block;
    PetscCall(GetDiagonalBlock(pc_->pmat, &block));
    PetscCall(IsOnDevice(block, &multiplies_on_device));
  }
  const bool on_device = location_ == Location::Device || r_on_device || z_on_device || multiplies_on_device;
  location_ = on_device ? Location::Device : Location::Host;
  PetscCall(GetExecutor(on_device, &exec));
  if (!plan_ || exec != exec_) PetscCall(Build(on_device, &failed));
  if (transposed && !failed && !plan_->transposed_triangles) PetscCall(Transpose(&failed));
  if (failed) PetscCall(RecordFailure(PETSC_COMM_SELF, failed)); // the other ranks learn of it from the result
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SweptPc::GetWork(int number, Vec like, Vec *work) {
  PetscLayout layout;

  PetscFunctionBegin;
  if (!work_[number]) {
    PetscCall(VecCreate(PetscObjectComm(AsObject(like)), work));
    work_[number].reset(*work);
    PetscCall(VecGetLayout(like, &layout));
    PetscCall(VecSetLayout(*work, layout));
    PetscCall(VecSetType(*work, exec_.on_device() ? VECCUDA : VECSTANDARD));
  }
  *work = work_[number].get();
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SweptPc::Apply(Vec r, Vec z, bool transposed) {
  Vec in = r, out = z;
  bool r_on_device, z_on_device;

  PetscFunctionBegin;
  if (failed_row_ < 0) PetscCall(FollowVectors(r, z, transposed));
  PetscCall(IsOnDevice(r, &r_on_device));
  PetscCall(IsOnDevice(z, &z_on_device));
  if (exec_.on_device() && !r_on_device) {
    PetscCall(GetWork(kStagedInput, r, &in));
    PetscCall(CopyLocal(r, in));
  }
  if (exec_.on_device() && !z_on_device) PetscCall(GetWork(kStagedOutput, z, &out));
  PetscCall(Relax(in, out, transposed));
  if (out != z) PetscCall(CopyLocal(out, z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SweptPc::Relax(Vec r, Vec z, bool transposed) {
  Vec residual, correction;

  PetscFunctionBegin;
  PetscCall(Sweep(r, z, transposed));
  for (PetscInt done = 1; done < sweeps(); ++done) {
    PetscCall(GetWork(kResidual, r, &residual));
    PetscCall(GetWork(kCorrection, z, &correction));
    PetscCall((transposed ? MatMultTranspose : MatMult)(pc_->pmat, z, residual));
    PetscCall(VecAYPX(residual, -1, r));
    PetscCall(Sweep(residual, correction, transposed));
    PetscCall(VecAXPY(z, 1, correction));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SweptPc::Sweep(Vec r, Vec z, bool transposed) {
  VecArray in, out;

  PetscFunctionBegin;
  if (failed_row_ >= 0) PetscFunctionReturn(FillWithInfinity(z));
  Triangles &triangles = transposed ? *plan_->transposed_triangles : *plan_->triangles;
  PetscCall(in.Get(exec_, r, Access::Read));
  PetscCall(out.Get(exec_, z, Access::Write));
  PetscCall(PetscLogEventBegin(events.sweep, pc_, 0, 0, 0));
  PetscCall(RunLogged(exec_, triangles.flops(), [&] { triangles.apply(in.data(), out.data()); }));
  PetscCall(PetscLogEventEnd(events.sweep, pc_, 0, 0, 0));
  PetscCall(out.Restore());
  PetscCall(in.Restore());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SweptPc::View(PetscViewer viewer) const {
  const MPI_Comm comm = PetscObjectComm(AsObject(pc_));
  PetscBool is_ascii;
  PetscInt64 domains = 0;
  std::array<PetscInt64, 3> largest{}; // kind, stages, depth

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare(AsObject(viewer), PETSCVIEWERASCII, &is_ascii));
  if (!is_ascii) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscViewerASCIIPushTab(viewer));
  PetscCall(ViewMethod(viewer));
  if (pc_->setupcalled) {
    if (plan_ && plan_->triangles) {
      domains = plan_->ordering.domains();
      SlantCall(
          largest = {int(plan_->ordering.kind), plan_->ordering.stages(), plan_->triangles->schedule().depth(exec_)});
    }
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &domains, 1, MPIU_INT64, MPI_SUM, comm));
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, largest.data(), largest.size(), MPIU_INT64, MPI_MAX, comm));
    PetscCall(PetscViewerASCIIPrintf(viewer, "domains: %" PetscInt64_FMT " (%s), stages: %" PetscInt64_FMT "\n",
                                     domains, describe(DomainKind(largest[0])), largest[1]));
    PetscCall(PetscViewerASCIIPrintf(viewer, "depth of a sweep: %" PetscInt64_FMT " levels, on the %s\n", largest[2],
                                     exec_.on_device() ? "GPU" : "host"));
  }
  if (failed_row_ >= 0)
    PetscCall(PetscViewerASCIIPrintf(
        viewer, "failed: the pivot of row %" PetscInt_FMT " is zero, missing, singular or not finite\n", failed_row_));
  PetscCall(PetscViewerASCIIPopTab(viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant

namespace {

PetscErrorCode GetSetUp(PC pc, const slant::SweptPc **swept) {
  PetscFunctionBegin;
  PetscValidHeaderSpecific(pc, PC_CLASSID, 1);
  *swept = slant::SweptPc::Of(pc);
  PetscCheck(*swept, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "The preconditioner is not one of Slant's");
  PetscCheck((*swept)->plan(), PETSC_COMM_SELF, PETSC_ERR_ORDER, "Call PCSetUp() first");
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode PCSlantGetFailedRow(PC pc, PetscInt *row) {
  const slant::SweptPc *swept;

  PetscFunctionBegin;
  PetscCall(GetSetUp(pc, &swept));
  *row = swept->failed_row();
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCSlantGetRowOrder(PC pc, IS *rows) {
  const slant::SweptPc *swept;
  std::vector<PetscInt> points;

  PetscFunctionBegin;
  PetscCall(GetSetUp(pc, &swept));
  const slant::SweepPlan &plan = *swept->plan();
  SlantCall(const auto order = plan.ordering.point.to_host(); points.assign(order.begin(), order.end()));
  PetscCall(ISCreateBlock(PETSC_COMM_SELF, plan.triangles ? plan.triangles->block() : 1, PetscInt(points.size()),
                          points.data(), PETSC_COPY_VALUES, rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}
