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
  PetscReal fill = 2, shift = 0;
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
  PetscErrorCode MakePlan(const Executor &exec, const Csr &matrix, std::shared_ptr<SweepPlan> *plan) const override;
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
  PetscCall(PetscOptionsReal("-pc_parilut_diagonal_shift", "Added to the matrix's diagonal",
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
  std::array<double, 2> entries{}; // of the factors and of ILU(0), each with both diagonals
  std::array<double, 4> largest{}; // route, whether the pattern is new, residual, ordering

  PetscFunctionBegin;
  PetscCall(PetscViewerASCIIPrintf(viewer, "fill limit: %g, steps: %" PetscInt_FMT ", diagonal shift: %g%s\n",
                                   double(o.fill), o.steps, double(o.shift), o.scale ? "" : ", not scaled"));
  if (!pc_->setupcalled || failed_row() >= 0) PetscFunctionReturn(PETSC_SUCCESS);
  if (const Factorization *const f = factorization()) {
    const auto rows = double(f->ordering.point.size());
    entries = {double(f->factor_entries()) + rows, double(f->matrix_entries()) + rows};
    SlantCall(largest = {double(f->route()), double(!f->kept_pattern()), f->residual(),
                         double(f->stages() == Stages::Natural)});
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, entries.data(), entries.size(), MPI_DOUBLE, MPI_SUM, comm));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, largest.data(), largest.size(), MPI_DOUBLE, MPI_MAX, comm));
  PetscCall(PetscViewerASCIIPrintf(viewer, "fill reached: %g, entries in L and U: %.0f\n",
                                   entries[0] / std::max(entries[1], 1.0), entries[0]));
  PetscCall(PetscViewerASCIIPrintf(viewer, "pattern: from %s%s\n", kRoutes[int(largest[0])],
                                   largest[1] > 0 ? "" : ", kept from an earlier setup"));
  PetscCall(PetscViewerASCIIPrintf(viewer, "relative residual of the factorization: %g\n", largest[2]));
  PetscCall(PetscViewerASCIIPrintf(viewer, "applied by exact triangular solves, domains in %s order\n",
                                   PCSlantOrderings[int(largest[3])]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Parilut::MakePlan(const Executor &exec, const Csr &matrix, std::shared_ptr<SweepPlan> *plan) const {
  const ParilutOptions &o = options;
  const Stages chosen = o.ordering == PC_SLANT_ORDERING_NATURAL ? Stages::Natural : Stages::Coloured;
  const FactorizationSettings settings{
      o.fill,
      o.shift,
      int(o.steps),
      bool(o.scale),
      bool(o.exact),
      o.ordering == PC_SLANT_ORDERING_AUTO ? std::nullopt : std::optional(chosen),
      o.domain_size == PETSC_DECIDE ? 0 : Index(std::min<PetscInt>(o.domain_size, matrix.rows)),
      precision_};
  const auto log = [exec, pc = pc_](Phase phase, bool begins) {
    PetscCallVoid((begins ? BeginEvent : EndEvent)(exec, phase_events[std::size_t(phase)], AsObject(pc)));
  };

  PetscFunctionBegin;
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

PetscErrorCode PCParILUTSetDiagonalShift(PC pc, PetscReal shift) {
  return SetOption<Parilut>(pc, &ParilutOptions::shift, shift, std::isfinite(shift),
                            "The diagonal shift must be finite");
}

PetscErrorCode PCParILUTSetOrdering(PC pc, PCSlantOrdering ordering) {
  return SetOption<Parilut>(pc, &ParilutOptions::ordering, ordering);
}

PetscErrorCode PCParILUTSetDomainSize(PC pc, PetscInt rows) {
  return SetOption<Parilut>(pc, &ParilutOptions::domain_size, rows, rows >= 1 || rows == PETSC_DECIDE,
                            "The domain size must be positive or PETSC_DECIDE");
}
