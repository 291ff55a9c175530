// PCLUSGS: its options, view and functions. See docs/lusgs.md.
#include "pc/lusgs/lusgs.hpp"

#include "core/dispatch.hpp"
#include "pc/lusgs/gauss_seidel.hpp"
#include "pc/swept_pc.hpp"
#include "sparse/blocks.hpp"

#include <petsc/private/pcimpl.h>
#include <slant.h>

#include <algorithm>
#include <array>

const char *const PCLUSGSTypes[] = {"collision", "delay", "PCLUSGSType", "PC_LUSGS_", nullptr};

namespace slant {
namespace {

struct LusgsOptions {
  PetscInt type = PC_LUSGS_COLLISION, ordering = PC_SLANT_ORDERING_COLOURED;
  PetscInt delay_steps = 0, sweeps = 1, domain_size = PETSC_DECIDE, block_size = PETSC_DECIDE;
  PetscReal omega = 1;
  PetscScalar shift = 0;
};

class Lusgs : public SweptPc {
public:
  LusgsOptions options;

private:
  PetscErrorCode SetFromOptions(OptionItems PetscOptionsObject) override;
  PetscErrorCode ViewMethod(PetscViewer viewer) const override;
  PetscErrorCode MakePlan(const Executor &exec, const Csr &matrix,
                          std::shared_ptr<Preconditioner> *plan) const override;
  PetscInt sweeps() const override { return options.sweeps; }
  PetscErrorCode BeforeSetUp() override;
  PetscErrorCode BeforeUpdate(const Executor &, Preconditioner &plan) const override;

  std::vector<Real> outside_sums_;
};

PetscErrorCode Lusgs::SetFromOptions(OptionItems PetscOptionsObject) {
  LusgsOptions o = options;

  PetscFunctionBegin;
  PetscOptionsHeadBegin(PetscOptionsObject, "LU-SGS options");
  PetscCall(PetscOptionsEList("-pc_lusgs_type", "Whether domains wait for their neighbours", "PCLUSGSSetType",
                              PCLUSGSTypes, 2, PCLUSGSTypes[o.type], &o.type, nullptr));
  PetscCall(PetscOptionsInt("-pc_lusgs_delay_steps", "Lagged steps in each triangle; 0 for plain delay",
                            "PCLUSGSSetDelaySteps", o.delay_steps, &o.delay_steps, nullptr));
  PetscCall(PetscOptionsEList("-pc_lusgs_ordering", "Order of the domains", "PCLUSGSSetOrdering", PCSlantOrderings, 2,
                              PCSlantOrderings[o.ordering], &o.ordering, nullptr));
  PetscCall(PetscOptionsInt("-pc_lusgs_sweeps", "Symmetric sweeps in one application", "PCLUSGSSetSweeps", o.sweeps,
                            &o.sweeps, nullptr));
  PetscCall(PetscOptionsReal("-pc_lusgs_omega", "Relaxation factor", "PCLUSGSSetOmega", o.omega, &o.omega, nullptr));
  PetscCall(PetscOptionsScalar("-pc_lusgs_diagonal_shift", "Added to the diagonal of every pivot",
                               "PCLUSGSSetDiagonalShift", o.shift, &o.shift, nullptr));
  PetscCall(PetscOptionsInt("-pc_lusgs_domain_size", "Most rows in a domain", "PCLUSGSSetDomainSize", o.domain_size,
                            &o.domain_size, nullptr));
  PetscCall(PetscOptionsInt("-pc_lusgs_block_size", "Rows in a pivot", "PCLUSGSSetBlockSize", o.block_size,
                            &o.block_size, nullptr));
  PetscOptionsHeadEnd();
  PetscCall(PCLUSGSSetType(pc_, PCLUSGSType(o.type)));
  PetscCall(PCLUSGSSetDelaySteps(pc_, o.delay_steps));
  PetscCall(PCLUSGSSetOrdering(pc_, PCSlantOrdering(o.ordering)));
  PetscCall(PCLUSGSSetSweeps(pc_, o.sweeps));
  PetscCall(PCLUSGSSetOmega(pc_, o.omega));
  PetscCall(PCLUSGSSetDiagonalShift(pc_, o.shift));
  PetscCall(PCLUSGSSetDomainSize(pc_, o.domain_size));
  PetscCall(PCLUSGSSetBlockSize(pc_, o.block_size));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Lusgs::ViewMethod(PetscViewer viewer) const {
  const LusgsOptions &o = options;

  PetscFunctionBegin;
  if (o.type == PC_LUSGS_COLLISION)
    PetscCall(PetscViewerASCIIPrintf(viewer, "scheme: collision, domains in %s order\n", PCSlantOrderings[o.ordering]));
  else if (o.delay_steps == 0) PetscCall(PetscViewerASCIIPrintf(viewer, "scheme: delay\n"));
  else PetscCall(PetscViewerASCIIPrintf(viewer, "scheme: delay(%" PetscInt_FMT ")\n", o.delay_steps));
  PetscCall(PetscViewerASCIIPrintf(viewer, "sweeps: %" PetscInt_FMT ", omega: %g, diagonal shift: %s\n", o.sweeps,
                                   double(o.omega), Printed(o.shift).data()));
  if (!pc_->setupcalled) PetscFunctionReturn(PETSC_SUCCESS);
  std::array<int, 3> largest{}; // the block size, and the two reasons for larger pivots
  if (const auto *const sweeps = static_cast<const GaussSeidel *>(plan()))
    largest = {sweeps->triangles->block(), sweeps->is_repaired(), sweeps->weighs_outside()};
  PetscCallMPI(
      MPI_Allreduce(MPI_IN_PLACE, largest.data(), largest.size(), MPI_INT, MPI_MAX, PetscObjectComm(AsObject(pc_))));
  PetscCall(PetscViewerASCIIPrintf(viewer, "pivots: %dx%d%s%s\n", largest[0], largest[0],
                                   largest[1] ? ", enlarged since the sweeps were unstable" : "",
                                   largest[2] ? ", enlarged by the couplings between ranks" : ""));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Lusgs::MakePlan(const Executor &exec, const Csr &matrix, std::shared_ptr<Preconditioner> *plan) const {
  const LusgsOptions &o = options;
  GaussSeidelSettings settings;
  PetscInt block = o.block_size;

  PetscFunctionBegin;
  if (block == PETSC_DECIDE) {
    bool is_sparse = false;
    PetscCall(MatGetBlockSize(pc_->pmat, &block));
    settings.fallback_block = block == 1 ? GaussSeidelSettings::kDetectBlock : block <= kLargestTile ? int(block) : 1;
    // Blocks are stored in full, and inverted. Large ones that are mostly empty do not repay that.
    if (block > kLargestTunedBlock)
      SlantCall(is_sparse = block > kLargestTile || block_fill(exec, ShortRows(matrix), int(block)) < 0.25);
    if (is_sparse) block = 1;
  }
  PetscCheck(block <= kLargestTile, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "Pivots of %" PetscInt_FMT " rows are more than the limit of %d", block, kLargestTile);
  PetscCheck(matrix.rows % block == 0, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "Block size %" PetscInt_FMT " does not divide this rank's %d rows", block, matrix.rows);
  settings.delay = o.type == PC_LUSGS_DELAY;
  settings.delay_steps = int(o.delay_steps);
  settings.stages = o.ordering == PC_SLANT_ORDERING_NATURAL ? Stages::Natural : Stages::Coloured;
  if (o.domain_size != PETSC_DECIDE) settings.domain_size = Index(std::clamp<PetscInt>(matrix.rows, 1, o.domain_size));
  settings.block = int(block);
  settings.pivots = {ToScalar(o.shift), o.omega};
  settings.precision = precision_;
  SlantCall(*plan = std::make_shared<GaussSeidel>(exec, matrix, settings));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Lusgs::BeforeUpdate(const Executor &, Preconditioner &plan) const {
  PetscFunctionBegin;
  if (!outside_sums_.empty()) SlantCall(static_cast<GaussSeidel &>(plan).set_outside_sums(outside_sums_));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Lusgs::BeforeSetUp() {
  PetscFunctionBegin;
  outside_sums_.clear();
  if (options.sweeps > 1) PetscCall(SumOutsideBlock(pc_->pmat, &outside_sums_));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode RegisterLusgs() { return PCRegister(PCLUSGS, SweptPc::Create<Lusgs>); }

} // namespace slant

using slant::Lusgs;
using slant::LusgsOptions;
using slant::SetOption;

PetscErrorCode PCLUSGSSetType(PC pc, PCLUSGSType type) { return SetOption<Lusgs>(pc, &LusgsOptions::type, type); }

PetscErrorCode PCLUSGSSetOrdering(PC pc, PCSlantOrdering ordering) {
  return SetOption<Lusgs>(pc, &LusgsOptions::ordering, ordering, ordering != PC_SLANT_ORDERING_AUTO,
                          "The ordering must be coloured or natural");
}

PetscErrorCode PCLUSGSSetDelaySteps(PC pc, PetscInt steps) {
  return SetOption<Lusgs>(pc, &LusgsOptions::delay_steps, steps, steps >= 0 && steps <= 1000000,
                          "The number of delay steps must lie between 0 and a million");
}

PetscErrorCode PCLUSGSSetSweeps(PC pc, PetscInt sweeps) {
  return SetOption<Lusgs>(pc, &LusgsOptions::sweeps, sweeps, sweeps >= 1, "The number of sweeps must be positive");
}

PetscErrorCode PCLUSGSSetOmega(PC pc, PetscReal omega) {
  return SetOption<Lusgs>(pc, &LusgsOptions::omega, omega, omega > 0 && omega < 2, "Omega must lie between 0 and 2");
}

PetscErrorCode PCLUSGSSetDiagonalShift(PC pc, PetscScalar shift) {
  return SetOption<Lusgs>(pc, &LusgsOptions::shift, shift, !PetscIsInfOrNanScalar(shift),
                          "The diagonal shift must be finite");
}

PetscErrorCode PCLUSGSSetDomainSize(PC pc, PetscInt rows) {
  return SetOption<Lusgs>(pc, &LusgsOptions::domain_size, rows, rows >= 1 || rows == PETSC_DECIDE,
                          "The domain size must be positive or PETSC_DECIDE");
}

PetscErrorCode PCLUSGSSetBlockSize(PC pc, PetscInt bs) {
  return SetOption<Lusgs>(pc, &LusgsOptions::block_size, bs, bs >= 1 || bs == PETSC_DECIDE,
                          "The block size must be positive or PETSC_DECIDE");
}
