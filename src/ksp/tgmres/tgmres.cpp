// KSPTGMRES: its options, view and functions. See docs/tgmres.md.
#include "ksp/tgmres/tgmres.hpp"

#include "ksp/tgmres/solver.hpp"

#include <petsc/private/kspimpl.h>
#include <slant.h>

const char *const KSPTGMRESBasisTypes[] = {"double", "single", "KSPTGMRESBasisType", "KSP_TGMRES_BASIS_", nullptr};

namespace slant {
namespace {

struct Context {
  TgmresSettings settings;
  Tgmres solver;
  OwnedVec built_solution;
};

Context &ContextOf(KSP ksp) { return *static_cast<Context *>(ksp->data); }

// Calls change(settings) on a TGMRES solver, and ignores any other.
template <class Change>
PetscErrorCode ChangeSettings(KSP ksp, const Change &change) {
  PetscBool is_tgmres;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(ksp, KSP_CLASSID, 1);
  PetscCall(PetscObjectTypeCompare(AsObject(ksp), KSPTGMRES, &is_tgmres));
  if (is_tgmres) PetscCall(change(ContextOf(ksp).settings));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SetRestart(KSP ksp, PetscInt restart) {
  constexpr PetscInt kLongest = 1 << 30;

  PetscFunctionBegin;
  PetscCheck(restart >= 1, PetscObjectComm(AsObject(ksp)), PETSC_ERR_ARG_OUTOFRANGE,
             "Restart %" PetscInt_FMT " must be positive", restart);
  ContextOf(ksp).settings.restart = std::min(restart, kLongest);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GetRestart(KSP ksp, PetscInt *restart) {
  *restart = ContextOf(ksp).settings.restart;
  return PETSC_SUCCESS;
}

PetscErrorCode SetFromOptions(KSP ksp, OptionItems PetscOptionsObject) {
  const TgmresSettings &settings = ContextOf(ksp).settings;
  PetscInt restart = settings.restart, basis = settings.single_basis;
  PetscBool flexible = PetscBool(settings.flexible), verify = PetscBool(settings.verify), flexible_given;

  PetscFunctionBegin;
  PetscOptionsHeadBegin(PetscOptionsObject, "KSP TGMRES options");
  PetscCall(PetscOptionsInt("-ksp_gmres_restart", "Number of Krylov search directions", "KSPGMRESSetRestart", restart,
                            &restart, nullptr));
  PetscCall(PetscOptionsEList("-ksp_tgmres_basis", "Precision in which the basis is stored", "KSPTGMRESSetBasisType",
                              KSPTGMRESBasisTypes, 2, KSPTGMRESBasisTypes[basis], &basis, nullptr));
  PetscCall(PetscOptionsBool("-ksp_tgmres_flexible", "Allow a preconditioner that varies", "KSPTGMRESSetFlexible",
                             flexible, &flexible, &flexible_given));
  PetscCall(PetscOptionsBool("-ksp_tgmres_verify", "Recompute the residual before reporting convergence",
                             "KSPTGMRESSetVerify", verify, &verify, nullptr));
  PetscOptionsHeadEnd();
  PetscCall(SetRestart(ksp, restart));
  PetscCall(KSPTGMRESSetBasisType(ksp, KSPTGMRESBasisType(basis)));
  if (flexible_given) PetscCall(KSPTGMRESSetFlexible(ksp, flexible));
  PetscCall(KSPTGMRESSetVerify(ksp, verify));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode View(KSP ksp, PetscViewer viewer) {
  Context &context = ContextOf(ksp);
  const TgmresSettings &settings = context.settings;
  PetscBool is_ascii;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare(AsObject(viewer), PETSCVIEWERASCII, &is_ascii));
  if (!is_ascii) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscViewerASCIIPrintf(viewer, "  restart=%" PetscInt_FMT ", %s precision basis on the %s%s\n",
                                   settings.restart, KSPTGMRESBasisTypes[settings.single_basis],
                                   context.solver.on_device() ? "GPU" : "host", settings.flexible ? ", flexible" : ""));
  if (context.solver.left_single_basis())
    PetscCall(PetscViewerASCIIPrintf(viewer, "  the last solve stalled in single precision and went on in double\n"));
  PetscCall(PetscViewerASCIIPrintf(viewer, "  vectors orthogonalized twice so far: %" PetscInt_FMT "\n",
                                   context.solver.second_passes()));
  if (!settings.verify) PetscCall(PetscViewerASCIIPrintf(viewer, "  convergence is not verified\n"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BuildSolution(KSP ksp, Vec x, Vec *result) {
  Context &context = ContextOf(ksp);

  PetscFunctionBegin;
  if (!x && !context.built_solution) {
    PetscCall(VecDuplicate(ksp->vec_sol, &x));
    context.built_solution.reset(x);
  }
  if (!x) x = context.built_solution.get();
  PetscCall(context.solver.BuildSolution(ksp, x));
  if (result) *result = x;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ComputeEigenvalues(KSP ksp, PetscInt room, PetscReal real[], PetscReal imaginary[], PetscInt *count) {
  const Hessenberg &hessenberg = ContextOf(ksp).solver.hessenberg();

  PetscFunctionBegin;
  *count = hessenberg.longest();
  PetscCheck(*count <= room, PetscObjectComm(AsObject(ksp)), PETSC_ERR_ARG_SIZ,
             "There are %" PetscInt_FMT " eigenvalues, but room for %" PetscInt_FMT, *count, room);
  PetscCall(hessenberg.Eigenvalues(real, imaginary));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Reset(KSP ksp) {
  ContextOf(ksp).solver = {};
  ContextOf(ksp).built_solution.reset();
  return PETSC_SUCCESS;
}

PetscErrorCode Destroy(KSP ksp) {
  PetscFunctionBegin;
  delete static_cast<Context *>(std::exchange(ksp->data, nullptr));
  PetscCall(PetscObjectComposeFunction(AsObject(ksp), "KSPGMRESSetRestart_C", static_cast<void (*)()>(nullptr)));
  PetscCall(PetscObjectComposeFunction(AsObject(ksp), "KSPGMRESGetRestart_C", static_cast<void (*)()>(nullptr)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Create(KSP ksp) {
  PetscFunctionBegin;
  SlantCall(ksp->data = new Context);
  // The same norms, with the same priorities, as KSPGMRES.
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_PRECONDITIONED, PC_LEFT, 4));
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_RIGHT, 3));
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_PRECONDITIONED, PC_SYMMETRIC, 2));
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_RIGHT, 1));
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_LEFT, 1));

  ksp->ops->setup = [](KSP self) { return KSPSetWorkVecs(self, Tgmres::kWorkVectors); };
  ksp->ops->solve = [](KSP self) { return ContextOf(self).solver.Solve(self, ContextOf(self).settings); };
  ksp->ops->computeextremesingularvalues = [](KSP self, PetscReal *largest, PetscReal *smallest) {
    return ContextOf(self).solver.hessenberg().ExtremeSingularValues(largest, smallest);
  };
  ksp->ops->computeeigenvalues = ComputeEigenvalues;
  ksp->ops->buildsolution = BuildSolution;
  ksp->ops->buildresidual = KSPBuildResidualDefault;
  ksp->ops->setfromoptions = SetFromOptions;
  ksp->ops->view = View;
  ksp->ops->reset = Reset;
  ksp->ops->destroy = Destroy;
  PetscCall(PetscObjectComposeFunction(AsObject(ksp), "KSPGMRESSetRestart_C", SetRestart));
  PetscCall(PetscObjectComposeFunction(AsObject(ksp), "KSPGMRESGetRestart_C", GetRestart));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode RegisterTgmres() { return KSPRegister(KSPTGMRES, Create); }

} // namespace slant

PetscErrorCode KSPTGMRESSetBasisType(KSP ksp, KSPTGMRESBasisType type) {
  return slant::ChangeSettings(ksp, [&](slant::TgmresSettings &settings) -> PetscErrorCode {
    settings.single_basis = type == KSP_TGMRES_BASIS_SINGLE;
    return PETSC_SUCCESS;
  });
}

PetscErrorCode KSPTGMRESSetFlexible(KSP ksp, PetscBool flexible) {
  return slant::ChangeSettings(ksp, [&](slant::TgmresSettings &settings) -> PetscErrorCode {
    settings.flexible = flexible;
    if (flexible && ksp->pc_side_set == PC_SIDE_DEFAULT) PetscCall(KSPSetPCSide(ksp, PC_RIGHT));
    return PETSC_SUCCESS;
  });
}

PetscErrorCode KSPTGMRESSetVerify(KSP ksp, PetscBool verify) {
  return slant::ChangeSettings(ksp, [&](slant::TgmresSettings &settings) -> PetscErrorCode {
    settings.verify = verify;
    return PETSC_SUCCESS;
  });
}
