#include "pc/adapter.hpp"

#include "core/vectors.hpp"
#include "glue/local_csr.hpp"
#include "glue/log.hpp"
#include "mat/aij/products.hpp"
#include "pc/sweep/triangles.hpp"

#include <petsc/private/pcimpl.h>
#include <petscdm.h>
#include <slant.h>

#include <limits>
#include <string_view>

const char *const SlantPrecisions[] = {"double", "single", "SlantPrecision", "SLANT_PRECISION_", nullptr};

namespace slant {
namespace {

PetscErrorCode Destroy(PC pc) {
  delete static_cast<PcAdapter *>(std::exchange(pc->data, nullptr));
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

void PcAdapter::Install(PC pc, std::unique_ptr<PcAdapter> type) {
  type->pc_ = pc;
  pc->data = type.release();
  pc->ops->setfromoptions = [](PC self, OptionItems items) { return Find(self)->ReadOptions(items); };
  pc->ops->setup = [](PC self) { return Find(self)->SetUp(); };
  // Older PETSc asks whether the setup failed before it notices new values, so a corrected matrix would fail again.
  pc->ops->setuponblocks = PCSetUp;
  pc->ops->apply = [](PC self, Vec r, Vec z) { return Find(self)->Apply(Operation::Plain, r, z); };
  pc->ops->applytranspose = [](PC self, Vec r, Vec z) { return Find(self)->Apply(Operation::Transposed, r, z); };
  pc->ops->presolve = [](PC self, KSP ksp, Vec, Vec) { return Find(self)->OfferSmoothing(ksp); };
  pc->ops->view = [](PC self, PetscViewer viewer) { return Find(self)->View(viewer); };
  pc->ops->reset = [](PC self) -> PetscErrorCode {
    Find(self)->Reset();
    return PETSC_SUCCESS;
  };
  pc->ops->destroy = Destroy;
}

PcAdapter *PcAdapter::Find(PC pc) { return pc->ops->destroy == Destroy ? static_cast<PcAdapter *>(pc->data) : nullptr; }

void PcAdapter::Invalidate() {
  plan_.reset();
  pc_->setupcalled = {};
}

void PcAdapter::Reset() {
  plan_.reset();
  operands_ = {};
  outside_ = {};
  scratch_ = {};
  iterate_.reset();
  residual_.reset();
  location_ = Location::Unknown;
  failed_row_ = -1;
  pc_->failedreason = PC_NOERROR;
}

PetscErrorCode PcAdapter::SetPrecision(Precision precision) {
  if (std::exchange(precision_, precision) != precision) Invalidate();
  return PETSC_SUCCESS;
}

PetscErrorCode PcAdapter::ReadOptions(OptionItems PetscOptionsObject) {
  auto precision = PetscInt(precision_);
  std::string option;

  PetscFunctionBegin;
  PetscCall(SetFromOptions(PetscOptionsObject));
  SlantCall(option = std::string("-pc_") + AsObject(pc_)->type_name + "_precision");
  PetscCall(PetscOptionsEList(option.c_str(), "Precision in which off-diagonal values are stored",
                              "PCSlantSetPrecision", SlantPrecisions, 2, SlantPrecisions[precision], &precision,
                              nullptr));
  PetscCall(SetPrecision(Precision(precision)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PcAdapter::SetUp() {
  bool on_device = location_ == Location::Device;
  std::optional<Index> failed;
  Mat block;

  PetscFunctionBegin;
  if (location_ == Location::Unknown) PetscCall(ExpectsDeviceVectors(pc_, &on_device));
  if (location_ == Location::Unknown && on_device) PetscCall(GpuIsEnabled(&on_device));
  if (const auto keeper = keeper_.lock()) on_device = keeper->executor().on_device();
  PetscCall(GetDiagonalBlock(pc_->pmat, &block)); // which refuses a matrix without entries
  PetscCall(BeforeSetUp());
  PetscCall(Build(on_device, &failed));
  PetscCall(RecordFailure(PetscObjectComm(AsObject(pc_)), failed));
  PetscCall(PetscObjectStateGet(AsObject(pc_->pmat), &set_up_for_));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PcAdapter::Build(bool on_device, std::optional<Index> *failed) {
  const auto build = [&](bool there, std::optional<Csr> kept) {
    PetscErrorCode status = BuildHere(there, kept, failed);
    if (ranks_) status = ranks_->Conclude(status);
    if (status != PETSC_SUCCESS) plan_.reset();
    return status;
  };
  const auto keeper = keeper_.lock();
  if (!keeper || keeper->executor().on_device() != on_device) return build(on_device, std::nullopt);
  location_ = Location::Unknown; // since the keeper may move
  return keeper->WithBlock([&](const Executor &exec, const Csr &block) { return build(exec.on_device(), block); });
}

PetscErrorCode PcAdapter::BuildHere(bool on_device, std::optional<Csr> kept, std::optional<Index> *failed) {
  Executor exec = Executor::host();
  PetscStream stream;
  Mat block;
  Revision revision, of_whole;
  LocalCsr csr;

  PetscFunctionBegin;
  PetscCall(GetExecutor(on_device, &exec));
  PetscCall(GetDiagonalBlock(pc_->pmat, &block));
  PetscCall(revision.Read(exec, block));
  bool is_new = revision.since(revision_) == Change::Pattern;
  if (ranks_) {
    PetscCall(of_whole.Read(exec, pc_->pmat));
    SlantCall(is_new = ranks_->any(is_new || of_whole.since(whole_revision_) == Change::Pattern));
  }
  if (is_new) plan_.reset();
  PetscCall(stream.Borrow(exec));
  if (!kept) PetscCall(csr.Get(exec, block));
  const Csr matrix = kept.value_or(csr.view());
  if (!plan_) {
    PetscCall(PetscLogEventBegin(events.analyse, pc_, 0, 0, 0));
    PetscCall(MakePlan(exec, matrix, &plan_));
    PetscCall(PetscLogEventEnd(events.analyse, pc_, 0, 0, 0));
  }
  PetscCall(PetscLogEventBegin(events.update, pc_, 0, 0, 0));
  PetscCall(BeforeUpdate(exec, *plan_));
  SlantCall(*failed = plan_->update(matrix));
  PetscCall(PetscLogEventEnd(events.update, pc_, 0, 0, 0));
  revision_ = revision;
  whole_revision_ = of_whole;
  if (std::exchange(exec_, exec) != exec) scratch_ = {};
  if (!kept) PetscCall(csr.Restore());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PcAdapter::RecordFailure(MPI_Comm comm, std::optional<Index> failed) {
  constexpr PetscInt kNone = std::numeric_limits<PetscInt>::max();
  PetscInt first_row;

  PetscFunctionBegin;
  PetscCall(MatGetOwnershipRange(pc_->pmat, &first_row, nullptr));
  PetscInt least[] = {failed ? first_row + *failed : kNone, plan_->smoothing_triangles() != nullptr};
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, least, 2, MPIU_INT, MPI_MIN, comm));
  const PetscInt row = least[0];
  smooths_alone_ = least[1];
  failed_row_ = row == kNone ? -1 : row;
  pc_->failedreason = row == kNone ? PC_NOERROR : PC_FACTOR_NUMERIC_ZEROPIVOT;
  if (row == kNone) PetscFunctionReturn(PETSC_SUCCESS);
  std::string fault, remedy;
  SlantCall(fault = Fault(row), remedy = Remedy());
  PetscCheck(!pc_->erroriffailure, comm, PETSC_ERR_MAT_LU_ZRPVT, "The %s%s", fault.c_str(), remedy.c_str());
  PetscCall(PetscInfo(pc_, "The %s\n", fault.c_str()));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Rebuilds the plan if the work is not where it is, and adds its transpose if that is wanted.
PetscErrorCode PcAdapter::Follow(bool wants_device, Operation operation) {
  const bool on_device = wants_device || location_ == Location::Device;
  bool is_added;

  PetscFunctionBegin;
  if (failed_row_ >= 0) PetscFunctionReturn(PETSC_SUCCESS);
  location_ = on_device ? Location::Device : Location::Host;
  if (!plan_ || on_device != exec_.on_device()) PetscCall(Rebuild(on_device));
  if (operation == Operation::Plain || failed_row_ >= 0 || plan_->has_transpose()) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AddTranspose(*plan_, &is_added));
  if (!is_added) PetscCall(Rebuild(on_device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Outside a setup. Ranks whose plans work alone learn of each other's failure from the result.
PetscErrorCode PcAdapter::Rebuild(bool on_device) {
  std::optional<Index> failed;

  PetscFunctionBegin;
  plan_.reset();
  PetscCall(Build(on_device, &failed));
  if (ranks_ || failed) PetscCall(RecordFailure(ranks_ ? PetscObjectComm(AsObject(pc_)) : PETSC_COMM_SELF, failed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PcAdapter::Lend(const Executor &exec, Operation operation, Preconditioning *lent) {
  PetscFunctionBegin;
  *lent = nullptr;
  if (sweeps() > 1) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Follow(exec.on_device(), operation));
  if (failed_row_ >= 0 || exec != exec_) PetscFunctionReturn(PETSC_SUCCESS);
  SlantCall(*lent = [exec, operation, plan = plan_, event = apply_event(), pc = pc_](const Scalar *r, Scalar *z) {
    return RunLogged(exec, event, pc, plan->flops(), [&] { plan->apply(operation, r, z); });
  });
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PcAdapter::FollowVectors(Vec r, Vec z, Operation operation) {
  bool r_on_device, z_on_device, multiplies_on_device = false;

  PetscFunctionBegin;
  PetscCall(IsOnDevice(r, &r_on_device));
  PetscCall(IsOnDevice(z, &z_on_device));
  if (sweeps() > 1) {
    Mat block;
    PetscCall(GetDiagonalBlock(pc_->pmat, &block));
    PetscCall(IsOnDevice(block, &multiplies_on_device));
  }
  PetscCall(Follow(r_on_device || z_on_device || multiplies_on_device, operation));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PcAdapter::Apply(Operation operation, Vec r, Vec z) {
  PetscStream stream;

  PetscFunctionBegin;
  PetscCall(FollowVectors(r, z, operation));
  PetscCall(stream.Borrow(exec_));
  if (sweeps() > 1) PetscCall(Relax(operation, r, z));
  else
    PetscCall(operands_.WithArrays(exec_, r, nullptr, z,
                                   [&](Scalar *in, Scalar *, Scalar *out) { return ApplyPlan(operation, in, out); }));
  if (failed_row_ >= 0) PetscCall(FillWithInfinity(z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// z = M^-1 r, and then z += M^-1 (r - A z). A rank that has failed still takes its part in the products.
PetscErrorCode PcAdapter::Relax(Operation operation, Vec r, Vec z) {
  Operand rhs;
  PetscInt rows;

  PetscFunctionBegin;
  if (!iterate_) {
    Vec created[2];
    PetscCall(MatCreateVecs(pc_->pmat, &created[0], &created[1]));
    iterate_.reset(created[0]);
    residual_.reset(created[1]);
  }
  const Vec x = iterate_.get(), product = residual_.get();
  PetscCall(VecGetLocalSize(r, &rows));
  const auto combine = [&](const Product &sum) {
    return RunLogged(exec_, 2.0 * rows, [&] { multiply_by_identity(exec_, rows, sum); });
  };
  const auto correct = [&](Scalar *, Scalar *, Scalar *ax) {
    return operands_.WithArrays(exec_, nullptr, x, x, [&](Scalar *, Scalar *, Scalar *own) -> PetscErrorCode {
      PetscCall(combine({ax, rhs.data(), ax, -1}));
      PetscCall(ApplyPlan(operation, ax, ax));
      return combine({ax, own, own});
    });
  };
  PetscCall(rhs.Get(exec_, r, Access::Read));
  PetscCall(operands_.WithArrays(exec_, nullptr, nullptr, x, [&](Scalar *, Scalar *, Scalar *out) {
    return ApplyPlan(operation, rhs.data(), out);
  }));
  for (PetscInt done = 1; done < sweeps(); ++done) {
    PetscCall((operation == Operation::Plain ? MatMult : MatMultTranspose)(pc_->pmat, x, product));
    PetscCall(Operands().WithArrays(exec_, nullptr, product, product, correct));
  }
  PetscCall(rhs.Restore());
  PetscCall(CopyLocal(x, z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Richardson hands its whole iteration to a preconditioner that can take it. That is right only where no norm is
// wanted, as in a smoother, and the plan holds the very matrix that is solved with.
PetscErrorCode PcAdapter::OfferSmoothing(KSP ksp) {
  KSPNormType norm;
  PetscObjectState state;
  PetscBool is_parallel;
  bool is_sequential;

  PetscFunctionBegin;
  pc_->ops->applyrichardson = nullptr;
  PetscCall(KSPGetNormType(ksp, &norm));
  PetscCall(PetscObjectStateGet(AsObject(pc_->pmat), &state));
  if (norm != KSP_NORM_NONE || pc_->mat != pc_->pmat || state != set_up_for_ || !smooths_alone_ || failed_row_ >= 0)
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MultipliesByItsEntries(pc_->pmat, &is_sequential));
  PetscCall(PetscObjectBaseTypeCompare(AsObject(pc_->pmat), MATMPIAIJ, &is_parallel));
  if (!is_sequential && !is_parallel) PetscFunctionReturn(PETSC_SUCCESS);
  pc_->ops->applyrichardson = [](PC self, Vec b, Vec x, Vec work, PetscReal, PetscReal, PetscReal, PetscInt steps,
                                 PetscBool from_zero, PetscInt *taken, PCRichardsonConvergedReason *reason) {
    *taken = steps;
    *reason = PCRICHARDSON_CONVERGED_ITS;
    return Find(self)->Smooth(b, x, work, steps, from_zero);
  };
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PcAdapter::Smooth(Vec b, Vec x, Vec work, PetscInt steps, bool from_zero) {
  PetscBool is_parallel;
  PetscStream stream;
  PetscInt rows;

  PetscFunctionBegin;
  PetscCall(FollowVectors(b, x, Operation::Plain));
  PetscCall(stream.Borrow(exec_));
  PetscCall(PetscObjectBaseTypeCompare(AsObject(pc_->pmat), MATMPIAIJ, &is_parallel));
  PetscCall(VecGetLocalSize(x, &rows));
  PetscCheck(failed_row_ < 0 && plan_->smoothing_triangles(), PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "The sweeps proved unstable when they moved to the GPU. Give the matrix the vector type of the solve");
  if (scratch_.size() != rows) SlantCall(scratch_ = {exec_, rows});
  for (Count left = Count(steps) * sweeps(); left > 0; --left, from_zero = false) {
    const bool exchanges = is_parallel && !from_zero;
    if (exchanges) PetscCall(outside_.Subtract(pc_->pmat, b, x, work));
    PetscCall(operands_.WithArrays(
        exec_, exchanges ? work : b, from_zero ? nullptr : x, x, [&](Scalar *rhs, Scalar *, Scalar *own) {
          return RunLogged(exec_, apply_event(), pc_, plan_->flops() * (from_zero ? 1 : 1.5), [&] {
            if (from_zero) plan_->apply(Operation::Plain, rhs, own);
            else plan_->smoothing_triangles()->smooth(rhs, own, scratch_.data());
          });
        }));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PcAdapter::ApplyPlan(Operation operation, const Scalar *r, Scalar *z) {
  if (failed_row_ >= 0) return PETSC_SUCCESS;
  return RunLogged(exec_, apply_event(), pc_, plan_->flops(), [&] { plan_->apply(operation, r, z); });
}

PetscErrorCode PcAdapter::View(PetscViewer viewer) const {
  PetscBool is_ascii;
  std::string fault;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare(AsObject(viewer), PETSCVIEWERASCII, &is_ascii));
  if (!is_ascii) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscViewerASCIIPushTab(viewer));
  PetscCall(ViewMethod(viewer));
  if (pc_->setupcalled) PetscCall(ViewPlan(viewer));
  if (failed_row_ >= 0) {
    SlantCall(fault = Fault(failed_row_));
    PetscCall(PetscViewerASCIIPrintf(viewer, "failed: the %s\n", fault.c_str()));
  }
  PetscCall(PetscViewerASCIIPopTab(viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PcAdapter::OfSetUp(PC pc, const PcAdapter **adapter) {
  PetscFunctionBegin;
  PetscValidHeaderSpecific(pc, PC_CLASSID, 1);
  *adapter = Of(pc);
  PetscCheck(*adapter, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "The preconditioner is not one of Slant's");
  PetscCheck((*adapter)->plan(), PETSC_COMM_SELF, PETSC_ERR_ORDER, "Call PCSetUp() first");
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant

PetscErrorCode PCSlantSetPrecision(PC pc, SlantPrecision precision) {
  PetscFunctionBegin;
  PetscValidHeaderSpecific(pc, PC_CLASSID, 1);
  PetscValidLogicalCollectiveEnum(pc, precision, 2);
  if (slant::PcAdapter *const adapter = slant::PcAdapter::Of(pc))
    PetscCall(
        adapter->SetPrecision(precision == SLANT_PRECISION_SINGLE ? slant::Precision::Single : slant::Precision::Full));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCSlantGetFailedRow(PC pc, PetscInt *row) {
  const slant::PcAdapter *adapter;

  PetscFunctionBegin;
  PetscCall(slant::PcAdapter::OfSetUp(pc, &adapter));
  *row = adapter->failed_row();
  PetscFunctionReturn(PETSC_SUCCESS);
}
