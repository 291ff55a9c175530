#include "pc/swept_pc.hpp"

#include <slant.h>

const char *const PCSlantOrderings[] = {"coloured",           "natural", "auto", "PCSlantOrdering",
                                        "PC_SLANT_ORDERING_", nullptr};

namespace slant {

PetscErrorCode SweptPc::ViewPlan(PetscViewer viewer) const {
  const MPI_Comm comm = PetscObjectComm(AsObject(pc_));
  const auto *const sweeps = static_cast<const SweepPlan *>(plan());
  PetscInt64 domains = 0;
  std::array<PetscInt64, 4> largest{}; // kind, stages, depth, whether values did not fit their precision

  PetscFunctionBegin;
  if (sweeps && sweeps->triangles) {
    domains = sweeps->ordering.domains();
    SlantCall(largest = {int(sweeps->ordering.kind), sweeps->ordering.stages(),
                         sweeps->triangles->schedule().depth(executor()), sweeps->triangles->has_misfits()});
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &domains, 1, MPIU_INT64, MPI_SUM, comm));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, largest.data(), largest.size(), MPIU_INT64, MPI_MAX, comm));
  PetscCall(PetscViewerASCIIPrintf(viewer, "domains: %" PetscInt64_FMT " (%s), stages: %" PetscInt64_FMT "\n", domains,
                                   describe(DomainKind(largest[0])), largest[1]));
  PetscCall(PetscViewerASCIIPrintf(viewer, "depth of a sweep: %" PetscInt64_FMT " levels, on the %s\n", largest[2],
                                   executor().on_device() ? "GPU" : "host"));
  if (precision_ == Precision::Single)
    PetscCall(PetscViewerASCIIPrintf(viewer, "off-diagonal values: %s\n",
                                     largest[3] ? "double precision, since some lie outside the range of single"
                                                : "single precision"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

std::string SweptPc::Fault(PetscInt row) const {
  return "pivot of row " + std::to_string(row) + " is zero, missing, singular or not finite";
}

std::string SweptPc::Remedy() const { return std::string("; see -pc_") + AsObject(pc_)->type_name + "_diagonal_shift"; }

PetscErrorCode SweptPc::AddTranspose(Preconditioner &plan, bool *is_added) {
  *is_added = true;
  return RunLogged(executor(), events.analyse, pc_, 0, [&] { static_cast<SweepPlan &>(plan).prepare_transpose(); });
}

} // namespace slant

PetscErrorCode PCSlantGetRowOrder(PC pc, IS *rows) {
  const slant::PcAdapter *adapter;
  std::vector<PetscInt> points;

  PetscFunctionBegin;
  PetscCall(slant::PcAdapter::OfSetUp(pc, &adapter));
  const auto *const plan = dynamic_cast<const slant::SweepPlan *>(adapter->plan());
  PetscCheck(plan, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "A preconditioner of type %s does not order the rows",
             slant::AsObject(pc)->type_name);
  SlantCall(const auto order = plan->ordering.point.to_host(); points.assign(order.begin(), order.end()));
  PetscCall(ISCreateBlock(PETSC_COMM_SELF, plan->triangles ? plan->triangles->block() : 1, PetscInt(points.size()),
                          points.data(), PETSC_COPY_VALUES, rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}
