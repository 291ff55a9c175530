// PCSLANTAMG: its options, view and functions. See docs/slantamg.md.
#include "pc/amg/slantamg.hpp"

#include "glue/log.hpp"
#include "glue/outside.hpp"
#include "pc/adapter.hpp"
#include "pc/amg/hierarchy.hpp"
#include "pc/amg/near_null_space.hpp"

#include <petsc/private/pcimpl.h>
#include <slant.h>

const char *const PCSlantAMGCycleTypes[] = {"auto", "v", "w", "PCSlantAMGCycleType", "PC_SLANTAMG_CYCLE_", nullptr};
const char *const PCSlantAMGSmootherTypes[] = {"chebyshev", "lusgs", "PCSlantAMGSmootherType", "PC_SLANTAMG_SMOOTHER_",
                                               nullptr};

namespace slant {
namespace {

constexpr std::array<const char *, std::size_t(amg::Phase::kCount)> kAmgPhaseNames{
    "SlantAMGLinks",    "SlantAMGBoxes", "SlantAMGGroup",    "SlantAMGTransfer", "SlantAMGPattern",
    "SlantAMGGalerkin", "SlantAMGPack",  "SlantAMGSmoother", "SlantAMGInvert",   "SlantAMGProbe"};
std::array<PetscLogEvent, kAmgPhaseNames.size()> amg_phase_events;
PetscLogEvent cycle_event;

constexpr amg::Settings kAmgDefaults;
constexpr char kSetCoordinates[] = "PCSetCoordinates_C";

struct AmgOptions {
  PetscReal strength = kAmgDefaults.strength;
  PetscInt smoothing_steps = kAmgDefaults.smoothing_steps, coarse_size = kAmgDefaults.coarse_size;
  PetscInt smoother = PC_SLANTAMG_SMOOTHER_CHEBYSHEV, cycle = PC_SLANTAMG_CYCLE_AUTO;
  PetscBool boxes = PETSC_TRUE, reuse = PETSC_TRUE;
};

class SlantAmg : public PcAdapter {
public:
  SlantAmg() { precision_ = kAmgDefaults.precision; }
  SlantAmg(const SlantAmg &) = delete;
  SlantAmg &operator=(const SlantAmg &) = delete;
  ~SlantAmg() override { PetscCallVoid(PetscObjectComposeFunction(AsObject(pc_), kSetCoordinates, nullptr)); }

  static PetscErrorCode Construct(PC pc);
  PetscLogEvent apply_event() const override { return cycle_event; }

  AmgOptions options;

private:
  static PetscErrorCode SetCoordinates(PC pc, PetscInt dimension, PetscInt sets, PetscReal coordinates[]);
  PetscErrorCode SetFromOptions(OptionItems PetscOptionsObject) override;
  PetscErrorCode ViewMethod(PetscViewer viewer) const override;
  PetscErrorCode ViewPlan(PetscViewer viewer) const override;
  std::string Fault(PetscInt row) const override { return "matrix is not finite in row " + std::to_string(row); }
  PetscErrorCode BeforeSetUp() override;
  PetscErrorCode BeforeUpdate(const Executor &exec, Preconditioner &plan) const override;
  PetscErrorCode MakePlan(const Executor &exec, const Csr &matrix,
                          std::shared_ptr<Preconditioner> *plan) const override;
  PetscErrorCode AddTranspose(Preconditioner &, bool *is_added) override;

  NearNullSpace near_null_space_;
  bool transposes_ = false;
};

PetscErrorCode SlantAmg::Construct(PC pc) {
  PetscFunctionBegin;
  PetscCall(Create<SlantAmg>(pc));
  SlantCall(Of<SlantAmg>(pc)->ranks_ = std::make_unique<MpiRanks>(PetscObjectComm(AsObject(pc))));
  PetscCall(PetscObjectComposeFunction(AsObject(pc), kSetCoordinates, SetCoordinates));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SlantAmg::SetCoordinates(PC pc, PetscInt dimension, PetscInt sets, PetscReal coordinates[]) {
  PetscFunctionBegin;
  PetscCall(Of<SlantAmg>(pc)->near_null_space_.SetCoordinates(dimension, sets, coordinates));
  Of(pc)->Invalidate();
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SlantAmg::SetFromOptions(OptionItems PetscOptionsObject) {
  AmgOptions o = options;

  PetscFunctionBegin;
  PetscOptionsHeadBegin(PetscOptionsObject, "Slant multigrid options");
  PetscCall(PetscOptionsReal("-pc_slantamg_strength", "A link is strong from this share of its point's strongest",
                             "PCSlantAMGSetStrength", o.strength, &o.strength, nullptr));
  PetscCall(PetscOptionsEList("-pc_slantamg_smoother", "What a smoothing step is", "PCSlantAMGSetSmootherType",
                              PCSlantAMGSmootherTypes, 2, PCSlantAMGSmootherTypes[o.smoother], &o.smoother, nullptr));
  PetscCall(PetscOptionsInt("-pc_slantamg_smoothing_steps", "Steps before and after each coarse correction",
                            "PCSlantAMGSetSmoothingSteps", o.smoothing_steps, &o.smoothing_steps, nullptr));
  PetscCall(PetscOptionsEList("-pc_slantamg_cycle", "Whether coarse levels are visited once or twice",
                              "PCSlantAMGSetCycleType", PCSlantAMGCycleTypes, 3, PCSlantAMGCycleTypes[o.cycle],
                              &o.cycle, nullptr));
  PetscCall(PetscOptionsInt("-pc_slantamg_coarse_size", "Most rows of the level that is inverted",
                            "PCSlantAMGSetCoarseSize", o.coarse_size, &o.coarse_size, nullptr));
  PetscCall(PetscOptionsBool("-pc_slantamg_boxes", "Coarsen an isotropic stencil by boxes", "PCSlantAMGSetBoxes",
                             o.boxes, &o.boxes, nullptr));
  PetscCall(PetscOptionsBool("-pc_slantamg_reuse", "Keep the transfers while new values resemble the old",
                             "PCSlantAMGSetReuse", o.reuse, &o.reuse, nullptr));
  PetscOptionsHeadEnd();
  PetscCall(PCSlantAMGSetStrength(pc_, o.strength));
  PetscCall(PCSlantAMGSetSmootherType(pc_, PCSlantAMGSmootherType(o.smoother)));
  PetscCall(PCSlantAMGSetSmoothingSteps(pc_, o.smoothing_steps));
  PetscCall(PCSlantAMGSetCycleType(pc_, PCSlantAMGCycleType(o.cycle)));
  PetscCall(PCSlantAMGSetCoarseSize(pc_, o.coarse_size));
  PetscCall(PCSlantAMGSetBoxes(pc_, o.boxes));
  PetscCall(PCSlantAMGSetReuse(pc_, o.reuse));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SlantAmg::BeforeSetUp() {
  bool has_changed;

  PetscFunctionBegin;
  PetscCall(near_null_space_.Choose(pc_->pmat, &has_changed));
  if (has_changed) Invalidate();
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SlantAmg::MakePlan(const Executor &exec, const Csr &matrix,
                                  std::shared_ptr<Preconditioner> *plan) const {
  amg::Settings settings;
  amg::Modes modes;
  PetscInt block;

  PetscFunctionBegin;
  PetscCall(MatGetBlockSize(pc_->pmat, &block));
  PetscCall(near_null_space_.Get(exec, matrix.rows, &modes));
  settings.strength = options.strength;
  settings.smoothing = amg::Smoothing(options.smoother);
  settings.smoothing_steps = int(options.smoothing_steps);
  settings.cycle = amg::Cycle(options.cycle);
  settings.coarse_size = Index(options.coarse_size);
  settings.tries_boxes = options.boxes;
  settings.reuses = options.reuse;
  settings.precision = precision_;
  settings.block = block <= amg::kLargestBlock ? int(block) : 1;
  settings.transposes = transposes_;
  SlantCall(*plan = std::make_shared<amg::Hierarchy>(amg::Context{exec, *ranks_, settings, LogOfPhases(exec, pc_)},
                                                     std::move(modes)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SlantAmg::BeforeUpdate(const Executor &exec, Preconditioner &plan) const {
  Entries outside;

  PetscFunctionBegin;
  if (!ranks_->are_several()) PetscFunctionReturn(PETSC_SUCCESS);
  SlantCall(ranks_->check());
  PetscCall(GetOutsideEntries(exec, pc_->pmat, &outside));
  static_cast<amg::Hierarchy &>(plan).set_outside(std::move(outside));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The hierarchy does not keep the matrices that it would have to transpose.
PetscErrorCode SlantAmg::AddTranspose(Preconditioner &, bool *is_added) {
  transposes_ = true;
  *is_added = false;
  return PETSC_SUCCESS;
}

PetscErrorCode SlantAmg::ViewMethod(PetscViewer viewer) const {
  const AmgOptions &o = options;

  PetscFunctionBegin;
  PetscCall(PetscViewerASCIIPrintf(viewer,
                                   "strength: %g, smoother: %s, steps: %" PetscInt_FMT ", cycle: %s, precision: %s\n",
                                   double(o.strength), PCSlantAMGSmootherTypes[o.smoother], o.smoothing_steps,
                                   PCSlantAMGCycleTypes[o.cycle], SlantPrecisions[int(precision_)]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

std::string TreatmentOf(const amg::Hierarchy &hierarchy, std::size_t depth, Count points_in_knots) {
  const amg::Level &level = hierarchy.levels()[depth];
  if (level.inverse) return "inverted";
  std::string text = name_of(level.matrix->format());
  text += level.coarsening ? ", " + level.coarsening->describe() : ", only smoothed";
  if (level.coarsening && level.is_reused) text += " (reused)";
  if (level.sweeps) text += ", lusgs";
  else if (depth == 0 && points_in_knots > 0) text += ", " + std::to_string(points_in_knots) + " points in knots";
  return hierarchy.visits(depth) > 1 ? text + ", visited twice" : text;
}

PetscErrorCode SlantAmg::ViewPlan(PetscViewer viewer) const {
  const auto *const hierarchy = static_cast<const amg::Hierarchy *>(plan());
  double rows = 0, entries = 0;

  PetscFunctionBegin;
  if (!hierarchy || hierarchy->levels().empty()) PetscFunctionReturn(PETSC_SUCCESS);
  const amg::Level &finest = hierarchy->levels().front();
  std::array<Count, 2> totals{hierarchy->bytes(), finest.smoother ? finest.smoother->points_in_knots() : 0};
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, totals.data(), 2, MPI_INT64_T, MPI_SUM, PetscObjectComm(AsObject(pc_))));
  const auto [bytes, points_in_knots] = totals;
  PetscCall(PetscViewerASCIIPrintf(viewer, "levels: %zu, modes: %d, on the %s%s\n", hierarchy->levels().size(),
                                   hierarchy->modes(), executor().on_device() ? "GPU" : "host",
                                   hierarchy->is_scaled() ? ", rescaled" : ""));
  PetscCall(PetscViewerASCIIPrintf(viewer, "level       rows     entries  block  ranks\n"));
  for (std::size_t depth = 0; depth < hierarchy->levels().size(); ++depth) {
    const amg::Level &level = hierarchy->levels()[depth];
    std::string treatment;
    SlantCall(treatment = TreatmentOf(*hierarchy, depth, points_in_knots));
    PetscCall(PetscViewerASCIIPrintf(viewer, "%5zu %10" PetscInt64_FMT " %11" PetscInt64_FMT " %6d %6d  %s\n", depth,
                                     PetscInt64(level.size.rows), PetscInt64(level.size.entries), level.block,
                                     level.size.ranks, treatment.c_str()));
    rows += double(level.size.rows), entries += double(level.size.entries);
  }
  PetscCall(PetscViewerASCIIPrintf(viewer, "grid complexity: %.2f, operator complexity: %.2f, memory: %.1f MB\n",
                                   finest.size.rows ? rows / double(finest.size.rows) : 1,
                                   finest.size.entries ? entries / double(finest.size.entries) : 1,
                                   double(bytes) / 1e6));
  if (hierarchy->dropped_levels() > 0)
    PetscCall(PetscViewerASCIIPrintf(viewer, "coarse levels dropped, since they amplified errors: %d\n",
                                     hierarchy->dropped_levels()));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PhaseLog<amg::Phase> LogOfPhases(const Executor &exec, PC pc) {
  return [exec, pc](amg::Phase phase, bool begins) {
    PetscCallVoid((begins ? BeginEvent : EndEvent)(exec, amg_phase_events[std::size_t(phase)], AsObject(pc)));
  };
}

PetscErrorCode RegisterSlantAmg() {
  PetscFunctionBegin;
  for (std::size_t k = 0; k < kAmgPhaseNames.size(); ++k)
    PetscCall(PetscLogEventRegister(kAmgPhaseNames[k], PC_CLASSID, &amg_phase_events[k]));
  PetscCall(PetscLogEventRegister("SlantAMGCycle", PC_CLASSID, &cycle_event));
  PetscCall(PCRegister(PCSLANTAMG, SlantAmg::Construct));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant

using slant::AmgOptions;
using slant::SetOption;
using slant::SlantAmg;

PetscErrorCode PCSlantAMGSetStrength(PC pc, PetscReal strength) {
  return SetOption<SlantAmg>(pc, &AmgOptions::strength, strength, strength >= 0 && strength <= 1,
                             "The strength must lie between 0 and 1");
}

PetscErrorCode PCSlantAMGSetSmootherType(PC pc, PCSlantAMGSmootherType type) {
  return SetOption<SlantAmg>(pc, &AmgOptions::smoother, type);
}

PetscErrorCode PCSlantAMGSetSmoothingSteps(PC pc, PetscInt steps) {
  return SetOption<SlantAmg>(pc, &AmgOptions::smoothing_steps, steps,
                             steps >= 1 && steps <= slant::amg::kMostSmoothingSteps,
                             "The number of smoothing steps must lie between 1 and 8");
}

PetscErrorCode PCSlantAMGSetCycleType(PC pc, PCSlantAMGCycleType type) {
  return SetOption<SlantAmg>(pc, &AmgOptions::cycle, type);
}

PetscErrorCode PCSlantAMGSetCoarseSize(PC pc, PetscInt rows) {
  return SetOption<SlantAmg>(pc, &AmgOptions::coarse_size, rows, rows >= 1 && rows <= slant::amg::kLargestCoarseSize,
                             "The coarse size must lie between 1 and 2000");
}

PetscErrorCode PCSlantAMGSetBoxes(PC pc, PetscBool boxes) { return SetOption<SlantAmg>(pc, &AmgOptions::boxes, boxes); }

PetscErrorCode PCSlantAMGSetReuse(PC pc, PetscBool reuse) { return SetOption<SlantAmg>(pc, &AmgOptions::reuse, reuse); }
