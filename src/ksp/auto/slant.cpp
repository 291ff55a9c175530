// KSPSLANT: its options, its functions, and whose preconditioner it uses. See docs/slant.md.
#include "ksp/auto/slant.hpp"

#include "ksp/auto/pc.hpp"
#include "ksp/auto/solver.hpp"
#include "ksp/auto/view.hpp"
#include "ksp/conventions.hpp"

#include <slant.h>

const char *const KSPSlantLocations[] = {"auto", "host", "gpu", "KSPSlantLocation", "KSP_SLANT_LOCATION_", nullptr};
const char *const KSPSlantMethods[] = {"auto", "cg", "bcgs", "gmres", "KSPSlantMethod", "KSP_SLANT_METHOD_", nullptr};
const char *const KSPSlantPreconditioners[] = {"auto",
                                               "jacobi",
                                               "lusgs",
                                               "multigrid",
                                               "stokes",
                                               "darcy",
                                               "parilut",
                                               "lu",
                                               "given",
                                               "KSPSlantPreconditioner",
                                               "KSP_SLANT_PRECONDITIONER_",
                                               nullptr};

namespace slant::automatic {
namespace {

constexpr char kSetRestart[] = "KSPGMRESSetRestart_C";

struct SlantKsp {
  Settings settings;
  std::shared_ptr<Solver> for_given; // the automatic preconditioner holds its own
  PetscObjectId given = 0;
  BuiltSolution built_solution;
  std::string replaced_type; // of the preconditioner
};

SlantKsp &SlantOf(KSP ksp) { return *static_cast<SlantKsp *>(ksp->data); }

Solver *SolverOf(KSP ksp) { return SolverIn(ksp->pc) ? SolverIn(ksp->pc) : SlantOf(ksp).for_given.get(); }

// A program that has set a direct solver relies on its accuracy, and has had no cause to set a tolerance.
PetscErrorCode KeepAccuracy(KSP ksp) {
  constexpr PetscReal kDefault = 1e-5, kOfDirect = 1e-12;
  PetscBool is_in_options;

  PetscFunctionBegin;
  PetscCall(PetscOptionsHasName(AsObject(ksp)->options, AsObject(ksp)->prefix, "-ksp_rtol", &is_in_options));
  if (!is_in_options && ksp->rtol == kDefault) ksp->rtol = kOfDirect;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// It is first called with the type, so that the automatic preconditioner gets the program's coordinates, and the
// program sees that it has no blocks to set up. A direct solver stays until the setup, as its functions cannot be
// ignored.
PetscErrorCode InstallPc(KSP ksp, bool is_setting_up) {
  PetscBool is_in_options, is_nest, has_diagonal;
  bool is_replaceable, is_direct, gives_entries = true;
  PC pc;

  PetscFunctionBegin;
  PetscCall(KSPGetPC(ksp, &pc));
  const char *const type = AsObject(pc)->type_name;
  PetscCall(PetscOptionsHasName(AsObject(pc)->options, AsObject(pc)->prefix, "-pc_type", &is_in_options));
  PetscCall(IsReplaceable(pc, &is_replaceable));
  PetscCall(IsDirect(pc, &is_direct));
  if (pc->pmat && AsObject(pc->pmat)->type_name) PetscCall(GivesEntries(pc->pmat, &gives_entries));
  if (gives_entries && is_replaceable && !is_in_options && (is_setting_up || !is_direct)) {
    if (is_direct) PetscCall(KeepAccuracy(ksp));
    SlantCall(SlantOf(ksp).replaced_type = type ? type : "");
    PetscCall(PCSetType(pc, PCSLANT));
  } else if (!gives_entries && (SolverIn(pc) || !type)) {
    // A nest claims a diagonal that its blocks may lack.
    PetscCall(PetscObjectTypeCompare(AsObject(pc->pmat), MATNEST, &is_nest));
    PetscCall(MatHasOperation(pc->pmat, MATOP_GET_DIAGONAL, &has_diagonal));
    PetscCall(PCSetType(pc, has_diagonal && !is_nest ? PCJACOBI : PCNONE));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Makes the solver for the KSP's preconditioner as it is now, and hands it the settings.
PetscErrorCode Prepare(KSP ksp) {
  SlantKsp &own = SlantOf(ksp);
  Settings settings = own.settings;
  PetscObjectId id = 0;

  PetscFunctionBegin;
  if (!SolverIn(ksp->pc)) PetscCall(PetscObjectGetId(AsObject(ksp->pc), &id));
  if (std::exchange(own.given, id) != id) own.for_given.reset();
  if (id) settings.kind = Kind::Given;
  if (id && !own.for_given) SlantCall(own.for_given = std::make_shared<Solver>(ksp->pc));
  SolverOf(ksp)->configure(settings);
  if (PcAdapter *const adapter = PcAdapter::Of(ksp->pc)) {
    PetscCall(own.for_given->Settle());
    adapter->SetUpBeside(own.for_given);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SetUpKsp(KSP ksp) {
  PetscFunctionBegin;
  PetscCall(InstallPc(ksp, true));
  PetscCall(Prepare(ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A preconditioned norm would change its meaning with each method, so the true residual's takes its place.
PetscErrorCode SolveKsp(KSP ksp) {
  PetscFunctionBegin;
  PetscCall(RefuseDiagonalScale(ksp));
  if (ksp->normtype != KSP_NORM_NONE) ksp->normtype = KSP_NORM_UNPRECONDITIONED;
  PetscCall(Prepare(ksp));
  PetscCall(SolverOf(ksp)->Solve(ksp));
  if (ksp->reason == KSP_DIVERGED_NANORINF) { // which is how a given preconditioner reports its failure
    const PetscReal norm = PETSC_INFINITY * PETSC_INFINITY;
    KSPCheckNorm(ksp, norm);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BuildSolution(KSP ksp, Vec x, Vec *result) {
  PetscFunctionBegin;
  PetscCall(SlantOf(ksp).built_solution.Provide(ksp, &x));
  PetscCall(SolverOf(ksp) ? SolverOf(ksp)->BuildSolution(ksp, x) : VecCopy(ksp->vec_sol, x));
  if (result) *result = x;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ViewKsp(KSP ksp, PetscViewer viewer) {
  const Solver *const solver = SolverOf(ksp);
  PetscBool is_ascii;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare(AsObject(viewer), PETSCVIEWERASCII, &is_ascii));
  if (is_ascii && solver && solver->site()) PetscCall(ViewSite(*solver->site(), AsObject(ksp)->prefix, viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SetRestart(KSP ksp, PetscInt restart) {
  PetscFunctionBegin;
  PetscCall(CheckRestart(ksp, restart));
  SlantOf(ksp).settings.restart = restart;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReadOptions(KSP ksp, OptionItems PetscOptionsObject) {
  const Settings &s = SlantOf(ksp).settings;
  auto location = PetscInt(s.processor), method = PetscInt(s.method), kind = PetscInt(s.kind);
  auto gpu = PetscInt(s.gpu.value_or(PETSC_DECIDE)), memory = PetscInt(s.gpu_megabytes.value_or(PETSC_DECIDE));
  auto gather = PetscInt(s.most_gathered.value_or(PETSC_DECIDE)), restart = PetscInt(s.restart);

  PetscFunctionBegin;
  PetscOptionsHeadBegin(PetscOptionsObject, "KSP SLANT options");
  PetscCall(PetscOptionsEList("-ksp_slant_location", "Where to solve", "KSPSlantSetLocation", KSPSlantLocations,
                              KSP_SLANT_LOCATION_GPU + 1, KSPSlantLocations[location], &location, nullptr));
  PetscCall(PetscOptionsEList("-ksp_slant_method", "The Krylov method", "KSPSlantSetMethod", KSPSlantMethods,
                              KSP_SLANT_METHOD_GMRES + 1, KSPSlantMethods[method], &method, nullptr));
  PetscCall(PetscOptionsEList("-ksp_slant_preconditioner", "The one preconditioner to use", "KSPSlantSetPreconditioner",
                              KSPSlantPreconditioners, KSP_SLANT_PRECONDITIONER_GIVEN, KSPSlantPreconditioners[kind],
                              &kind, nullptr));
  PetscCall(PetscOptionsInt("-ksp_slant_gpu", "The number of the GPU; -1 spreads the ranks", "KSPSlantSetGPU", gpu,
                            &gpu, nullptr));
  PetscCall(PetscOptionsInt("-ksp_slant_gpu_memory", "The most megabytes to take of it; -1 for all",
                            "KSPSlantSetGPUMemory", memory, &memory, nullptr));
  PetscCall(PetscOptionsInt("-ksp_slant_gather", "The most ranks whose rows go to one; -1 for all that share a GPU",
                            "KSPSlantSetGather", gather, &gather, nullptr));
  PetscCall(PetscOptionsInt("-ksp_gmres_restart", "Number of Krylov search directions", "KSPGMRESSetRestart", restart,
                            &restart, nullptr));
  PetscOptionsHeadEnd();
  PetscCall(SetRestart(ksp, restart));
  PetscCall(KSPSlantSetLocation(ksp, KSPSlantLocation(location)));
  PetscCall(KSPSlantSetMethod(ksp, KSPSlantMethod(method)));
  PetscCall(KSPSlantSetPreconditioner(ksp, KSPSlantPreconditioner(kind)));
  PetscCall(KSPSlantSetGPU(ksp, gpu));
  PetscCall(KSPSlantSetGPUMemory(ksp, memory));
  PetscCall(KSPSlantSetGather(ksp, gather));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A KSP that only changes its type gets its preconditioner's back.
PetscErrorCode DestroyKsp(KSP ksp) {
  const std::unique_ptr<SlantKsp> own(static_cast<SlantKsp *>(std::exchange(ksp->data, nullptr)));

  PetscFunctionBegin;
  if (AsObject(ksp)->refct > 0 && SolverIn(ksp->pc) && !own->replaced_type.empty())
    PetscCall(PCSetType(ksp->pc, own->replaced_type.c_str()));
  PetscCall(PetscObjectComposeFunction(AsObject(ksp), kSetRestart, nullptr));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateKsp(KSP ksp) {
  PetscFunctionBegin;
  SlantCall(ksp->data = new SlantKsp);
  ksp->ops->setup = SetUpKsp;
  ksp->ops->solve = SolveKsp;
  ksp->ops->buildsolution = BuildSolution;
  ksp->ops->buildresidual = KSPBuildResidualDefault;
  ksp->ops->setfromoptions = ReadOptions;
  ksp->ops->view = ViewKsp;
  ksp->ops->reset = [](KSP self) -> PetscErrorCode {
    SlantOf(self).for_given.reset(), SlantOf(self).built_solution.reset();
    return PETSC_SUCCESS;
  };
  ksp->ops->destroy = DestroyKsp;
  for (const PCSide side : {PC_LEFT, PC_RIGHT, PC_SYMMETRIC})
    for (const KSPNormType norm : {KSP_NORM_NONE, KSP_NORM_PRECONDITIONED, KSP_NORM_UNPRECONDITIONED, KSP_NORM_NATURAL})
      PetscCall(KSPSetSupportedNorm(ksp, norm, side, 1 + 2 * (norm == KSP_NORM_UNPRECONDITIONED) + (side == PC_RIGHT)));
  PetscCall(PetscObjectComposeFunction(AsObject(ksp), kSetRestart, SetRestart));
  PetscCall(InstallPc(ksp, false));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Ignores a solver of another type.
template <class Member>
PetscErrorCode Set(KSP ksp, Member Settings::*member, Member value) {
  PetscFunctionBegin;
  PetscValidHeaderSpecific(ksp, KSP_CLASSID, 1);
  if (ksp->ops->destroy == DestroyKsp) SlantOf(ksp).settings.*member = value;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SetCount(KSP ksp, std::optional<Count> Settings::*member, PetscInt count, const char *what) {
  PetscFunctionBegin;
  PetscCheck(count >= 0 || count == PETSC_DECIDE, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "%s must be PETSC_DECIDE or not negative, but is %" PetscInt_FMT, what, count);
  PetscCall(Set(ksp, member, count == PETSC_DECIDE ? std::nullopt : std::optional<Count>(count)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode RegisterKsp() { return KSPRegister(KSPSLANT, CreateKsp); }

} // namespace slant::automatic

using slant::automatic::Set;
using slant::automatic::SetCount;
using slant::automatic::Settings;

PetscErrorCode KSPSlantSetLocation(KSP ksp, KSPSlantLocation location) {
  return Set(ksp, &Settings::processor, slant::automatic::Processor(location));
}

PetscErrorCode KSPSlantSetMethod(KSP ksp, KSPSlantMethod method) {
  return Set(ksp, &Settings::method, slant::automatic::Method(method));
}

PetscErrorCode KSPSlantSetPreconditioner(KSP ksp, KSPSlantPreconditioner preconditioner) {
  PetscFunctionBegin;
  PetscCheck(preconditioner != KSP_SLANT_PRECONDITIONER_GIVEN, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "To give a preconditioner, name it with -pc_type");
  PetscCall(Set(ksp, &Settings::kind, slant::automatic::Kind(preconditioner)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode KSPSlantSetGPU(KSP ksp, PetscInt gpu) { return SetCount(ksp, &Settings::gpu, gpu, "The GPU's number"); }

PetscErrorCode KSPSlantSetGPUMemory(KSP ksp, PetscInt megabytes) {
  return SetCount(ksp, &Settings::gpu_megabytes, megabytes, "The GPU's memory");
}

PetscErrorCode KSPSlantSetGather(KSP ksp, PetscInt ranks) {
  return SetCount(ksp, &Settings::most_gathered, ranks, "The number of ranks to gather");
}

PetscErrorCode KSPSlantGetChoice(KSP ksp, KSPSlantLocation *location, KSPSlantMethod *method,
                                 KSPSlantPreconditioner *preconditioner) {
  using namespace slant::automatic;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(ksp, KSP_CLASSID, 1);
  PetscCheck(ksp->ops->destroy == DestroyKsp, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "The solver is not of type slant");
  const Solver *const solver = SolverOf(ksp);
  const Outcome outcome = solver ? solver->outcome() : Outcome();
  if (location)
    *location = !outcome.reason || !solver->site()       ? KSP_SLANT_LOCATION_AUTO
                : solver->site()->place().location().gpu ? KSP_SLANT_LOCATION_GPU
                                                         : KSP_SLANT_LOCATION_HOST;
  if (method) *method = KSPSlantMethod(outcome.method);
  if (preconditioner) *preconditioner = KSPSlantPreconditioner(outcome.kind);
  PetscFunctionReturn(PETSC_SUCCESS);
}
