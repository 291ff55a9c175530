// PCPARILUT: its options, view and functions. See docs/parilut.md.
#include "pc/parilut/parilut.hpp"

#include "glue/log.hpp"
#include "pc/parilut/factorization.hpp"
#include "pc/swept_pc.hpp"

#include <petsc/private/pcimpl.h>
#include <slant.h>

#include <algorithm>

namespace slant {
namespace {

constexpr auto kPhases = std::size_t(Phase::kCount);
constexpr std::array<const char *, kPhases> kPhaseNames{"ParILUTScale",    "ParILUTCandidate", "ParILUTSelect",
                                                        "ParILUTFilter",   "ParILUTSweep",     "ParILUTEliminate",
                                                        "ParILUTSchedule", "ParILUTProbe"};
std::array<PetscLogEvent, kPhases> phase_events;

struct ParilutOptions {
  PetscReal fill = 2;
  PetscScalar shift = 0;
  PetscInt steps = 5, ordering = PC_SLANT_ORDERING_AUTO, domain_size = PETSC_DECIDE;
  PetscBool scale = PETSC_TRUE, exact = PETSC_TRUE;
};

class Parilut : public SweptPc {
public:
  ParilutOptions options;

  const Factorization *factorization() const { return static_cast<const Factorization *>(plan()); }

private:
  PetscErrorCode SetFromOptions(OptionItems PetscOptionsObject) override;
  PetscErrorCode ViewMethod(PetscViewer viewer) const override;
  PetscErrorCode MakePlan(const Executor &exec, const Csr &matrix,
                          std::shared_ptr<Preconditioner> *plan) const override;
};

PetscErrorCode Parilut::SetFromOptions(OptionItems PetscOptionsObject) {
  ParilutOptions o = options;

  PetscFunctionBegin;
  PetscOptionsHeadBegin(PetscOptionsObject, "ParILUT options");
  PetscCall(PetscOptionsReal("-pc_parilut_fill", "Most entries in the factors, relative to ILU(0)", "PCParILUTSetFill",
                             o.fill, &o.fill, nullptr));
  PetscCall(PetscOptionsInt("-pc_parilut_steps", "Steps that adapt the pattern", "PCParILUTSetSteps", o.steps, &o.steps,
                            nullptr));
  PetscCall(PetscOptionsBool("-pc_parilut_exact_values", "End with exact elimination on the pattern found",
                             "PCParILUTSetExactValues", o.exact, &o.exact, nullptr));
  PetscCall(PetscOptionsBool("-pc_parilut_scale", "Scale rows and columns before comparing entries",
                             "PCParILUTSetScale", o.scale, &o.scale, nullptr));
  PetscCall(PetscOptionsScalar("-pc_parilut_diagonal_shift", "Added to the matrix's diagonal",
                               "PCParILUTSetDiagonalShift", o.shift, &o.shift, nullptr));
  PetscCall(PetscOptionsEList("-pc_parilut_ordering", "Order of the domains", "PCParILUTSetOrdering", PCSlantOrderings,
                              3, PCSlantOrderings[o.ordering], &o.ordering, nullptr));
  PetscCall(PetscOptionsInt("-pc_parilut_domain_size", "Most rows in a domain", "PCParILUTSetDomainSize", o.domain_size,
                            &o.domain_size, nullptr));
  PetscOptionsHeadEnd();
  PetscCall(PCParILUTSetFill(pc_, o.fill));
  PetscCall(PCParILUTSetSteps(pc_, o.steps));
  PetscCall(PCParILUTSetExactValues(pc_, o.exact));
  PetscCall(PCParILUTSetScale(pc_, o.scale));
  PetscCall(PCParILUTSetDiagonalShift(pc_, o.shift));
  PetscCall(PCParILUTSetOrdering(pc_, PCSlantOrdering(o.ordering)));
  PetscCall(PCParILUTSetDomainSize(pc_, o.domain_size));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Parilut::ViewMethod(PetscViewer viewer) const {
  constexpr const char *kRoutes[] = {"parallel sweeps", "exact elimination in every step, since the sweeps did poorly",
                                     "ILU(0), as a last resort"};
  const MPI_Comm comm = PetscObjectComm(AsObject(pc_));
  const ParilutOptions &o = options;
  enum { kFactorEntries, kIlu0Entries, kRanks, kKept, kByRoute, kSums = kByRoute + 3 }; // both with both diagonals
  enum { kResidual, kIsNatural, kDisplacement, kBlock, kMaxima };
  std::array<double, kSums> sums{};
  std::array<double, kMaxima> largest{};

  PetscFunctionBegin;
  PetscCall(PetscViewerASCIIPrintf(viewer, "fill limit: %g, steps: %" PetscInt_FMT ", diagonal shift: %s%s\n",
                                   double(o.fill), o.steps, Printed(o.shift).data(), o.scale ? "" : ", not scaled"));
  if (!pc_->setupcalled || failed_row() >= 0) PetscFunctionReturn(PETSC_SUCCESS);
  if (const Factorization *const f = factorization()) {
    const auto rows = double(f->ordering.point.size());
    sums = {double(f->factor_entries()) + rows, double(f->matrix_entries()) + rows, 1, double(f->kept_pattern())};
    sums[kByRoute + int(f->route())] = 1;
    SlantCall(largest = {f->residual(), double(f->stages() == Stages::Natural), magnitude(f->displacement()),
                         double(f->block())});
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, sums.data(), sums.size(), MPI_DOUBLE, MPI_SUM, comm));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, largest.data(), largest.size(), MPI_DOUBLE, MPI_MAX, comm));
  PetscCall(PetscViewerASCIIPrintf(viewer, "fill reached: %g, entries in L and U: %.0f\n",
                                   sums[kFactorEntries] / std::max(sums[kIlu0Entries], 1.0), sums[kFactorEntries]));
  for (int route = 0; route < kSums - kByRoute; ++route) {
    const double ranks = sums[kByRoute + route];
    if (ranks == sums[kRanks])
      PetscCall(PetscViewerASCIIPrintf(viewer, "pattern: from %s%s\n", kRoutes[route],
                                       sums[kKept] == ranks ? ", kept from an earlier setup" : ""));
    else if (ranks > 0)
      PetscCall(PetscViewerASCIIPrintf(viewer, "pattern on %.0f of %.0f ranks: from %s\n", ranks, sums[kRanks],
                                       kRoutes[route]));
  }
  if (largest[kDisplacement] > 0)
    PetscCall(PetscViewerASCIIPrintf(viewer, "the scaled diagonal was moved by %g, for stable factors\n",
                                     largest[kDisplacement]));
  if (largest[kBlock] > 1)
    PetscCall(PetscViewerASCIIPrintf(
        viewer, "the matrix was divided by its diagonal blocks of %.0f rows, for usable pivots\n", largest[kBlock]));
  PetscCall(PetscViewerASCIIPrintf(viewer, "relative residual of the factorization: %g\n", largest[kResidual]));
  PetscCall(PetscViewerASCIIPrintf(viewer, "applied by exact triangular solves, domains in %s order\n",
                                   PCSlantOrderings[int(largest[kIsNatural])]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Parilut::MakePlan(const Executor &exec, const Csr &matrix, std::shared_ptr<Preconditioner> *plan) const {
  const ParilutOptions &o = options;
  FactorizationSettings settings;
  PetscInt block, all_rows;
  const auto log = [exec, pc = pc_](Phase phase, bool begins) {
    PetscCallVoid((begins ? BeginEvent : EndEvent)(exec, phase_events[std::size_t(phase)], AsObject(pc)));
  };

  PetscFunctionBegin;
  PetscCall(MatGetBlockSize(pc_->pmat, &block));
  PetscCall(MatGetSize(pc_->pmat, &all_rows, nullptr));
  settings.fill = o.fill;
  settings.shift = ToScalar(o.shift);
  settings.steps = int(o.steps);
  settings.scales = o.scale;
  settings.ends_exactly = o.exact;
  if (o.ordering != PC_SLANT_ORDERING_AUTO)
    settings.stages = o.ordering == PC_SLANT_ORDERING_NATURAL ? Stages::Natural : Stages::Coloured;
  if (o.domain_size != PETSC_DECIDE) settings.domain_size = Index(std::min<PetscInt>(o.domain_size, matrix.rows));
  settings.precision = precision_;
  settings.is_cut = all_rows > matrix.rows;
  settings.fallback_block = block == 1 ? GaussSeidelSettings::kDetectBlock : block <= kLargestTile ? int(block) : 1;
  SlantCall(*plan = std::make_shared<Factorization>(exec, matrix, settings, log));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode RegisterParilut() {
  PetscFunctionBegin;
  for (std::size_t k = 0; k < kPhases; ++k)
    PetscCall(PetscLogEventRegister(kPhaseNames[k], PC_CLASSID, &phase_events[k]));
  PetscCall(PCRegister(PCPARILUT, SweptPc::Create<Parilut>));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant

using slant::Parilut;
using slant::ParilutOptions;
using slant::SetOption;

PetscErrorCode PCParILUTSetFill(PC pc, PetscReal fill) {
  return SetOption<Parilut>(pc, &ParilutOptions::fill, fill, fill > 0 && std::isfinite(fill),
                            "The fill must be positive and finite");
}

PetscErrorCode PCParILUTSetSteps(PC pc, PetscInt steps) {
  return SetOption<Parilut>(pc, &ParilutOptions::steps, steps, steps >= 0 && steps <= 1000000,
                            "The number of steps must lie between 0 and a million");
}

PetscErrorCode PCParILUTSetExactValues(PC pc, PetscBool exact) {
  return SetOption<Parilut>(pc, &ParilutOptions::exact, exact);
}

PetscErrorCode PCParILUTSetScale(PC pc, PetscBool scale) {
  return SetOption<Parilut>(pc, &ParilutOptions::scale, scale);
}

PetscErrorCode PCParILUTSetDiagonalShift(PC pc, PetscScalar shift) {
  return SetOption<Parilut>(pc, &ParilutOptions::shift, shift, !PetscIsInfOrNanScalar(shift),
                            "The diagonal shift must be finite");
}

PetscErrorCode PCParILUTSetOrdering(PC pc, PCSlantOrdering ordering) {
  return SetOption<Parilut>(pc, &ParilutOptions::ordering, ordering);
}

PetscErrorCode PCParILUTSetDomainSize(PC pc, PetscInt rows) {
  return SetOption<Parilut>(pc, &ParilutOptions::domain_size, rows, rows >= 1 || rows == PETSC_DECIDE,
                            "The domain size must be positive or PETSC_DECIDE");
}
