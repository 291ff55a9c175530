// KSPTGMRES: its options, view and functions. See docs/tgmres.md.
#include "ksp/tgmres/tgmres.hpp"

#include "ksp/tgmres/solver.hpp"

#include <slant.h>

const char *const KSPTGMRESBasisTypes[] = {"double", "single", "KSPTGMRESBasisType", "KSP_TGMRES_BASIS_", nullptr};

namespace slant {
namespace {

Tgmres &TgmresOf(KSP ksp) { return Krylov::Of<Tgmres>(ksp); }

// Calls change(settings) on a TGMRES solver, and ignores any other.
template <class Change>
PetscErrorCode ChangeSettings(KSP ksp, const Change &change) {
  PetscBool is_tgmres;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(ksp, KSP_CLASSID, 1);
  PetscCall(PetscObjectTypeCompare(AsObject(ksp), KSPTGMRES, &is_tgmres));
  if (is_tgmres) PetscCall(change(TgmresOf(ksp).settings));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SetRestart(KSP ksp, PetscInt restart) {
  constexpr PetscInt kLongest = 1 << 30;

  PetscFunctionBegin;
  PetscCall(CheckRestart(ksp, restart));
  TgmresOf(ksp).settings.restart = std::min(restart, kLongest);
  PetscFunctionReturn(PETSC_SUCCESS);
}

constexpr const char *kSetModifyPc = PETSC_VERSION_LT(3, 25, 0) ? "KSPFGMRESSetModifyPC_C" : "KSPFlexibleSetModifyPC_C";

PetscErrorCode ReplaceModifyPc(ModifyPc &current, const ModifyPc &next) {
  ModifyPc old = std::exchange(current, next);

  PetscFunctionBegin;
#if PETSC_VERSION_LT(3, 24, 0)
  if (old.destroy) PetscCall(old.destroy(old.context));
#else
  if (old.destroy) PetscCall(old.destroy(&old.context));
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SetModifyPc(KSP ksp, decltype(ModifyPc::function) function, void *context, ModifyPc::Destroy destroy) {
  return ReplaceModifyPc(TgmresOf(ksp).modify_pc, {function, context, destroy});
}

PetscErrorCode GetRestart(KSP ksp, PetscInt *restart) {
  *restart = TgmresOf(ksp).settings.restart;
  return PETSC_SUCCESS;
}

PetscErrorCode ComputeEigenvalues(KSP ksp, PetscInt room, PetscReal real[], PetscReal imaginary[], PetscInt *count) {
  const Hessenberg &hessenberg = TgmresOf(ksp).hessenberg();

  PetscFunctionBegin;
  *count = hessenberg.longest();
  PetscCheck(*count <= room, PetscObjectComm(AsObject(ksp)), PETSC_ERR_ARG_SIZ,
             "There are %" PetscInt_FMT " eigenvalues, but room for %" PetscInt_FMT, *count, room);
  PetscCall(hessenberg.Eigenvalues(real, imaginary));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateTgmres(KSP ksp) {
  PetscFunctionBegin;
  PetscCall(Krylov::Create<Tgmres>(ksp));
  // The same norms, with the same priorities, as KSPGMRES.
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_PRECONDITIONED, PC_LEFT, 4));
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_RIGHT, 3));
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_PRECONDITIONED, PC_SYMMETRIC, 2));
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_RIGHT, 1));
  PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_LEFT, 1));

  ksp->ops->computeextremesingularvalues = [](KSP self, PetscReal *largest, PetscReal *smallest) {
    return TgmresOf(self).hessenberg().ExtremeSingularValues(largest, smallest);
  };
  ksp->ops->computeeigenvalues = ComputeEigenvalues;
  PetscCall(PetscObjectComposeFunction(AsObject(ksp), "KSPGMRESSetRestart_C", SetRestart));
  PetscCall(PetscObjectComposeFunction(AsObject(ksp), "KSPGMRESGetRestart_C", GetRestart));
  PetscCall(PetscObjectComposeFunction(AsObject(ksp), kSetModifyPc, SetModifyPc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode Tgmres::SetFromOptions(OptionItems PetscOptionsObject) {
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
  PetscCall(SetRestart(ksp_, restart));
  PetscCall(KSPTGMRESSetBasisType(ksp_, KSPTGMRESBasisType(basis)));
  if (flexible_given) PetscCall(KSPTGMRESSetFlexible(ksp_, flexible));
  PetscCall(KSPTGMRESSetVerify(ksp_, verify));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Tgmres::ViewMethod(PetscViewer viewer) {
  PetscFunctionBegin;
  PetscCall(PetscViewerASCIIPrintf(viewer, "  restart=%" PetscInt_FMT ", %s precision basis on the %s%s\n",
                                   settings.restart, KSPTGMRESBasisTypes[settings.single_basis],
                                   kind().on_device ? "GPU" : "host", settings.flexible ? ", flexible" : ""));
  if (left_single_basis_)
    PetscCall(PetscViewerASCIIPrintf(viewer, "  the last solve stalled in single precision and went on in double\n"));
  PetscCall(PetscViewerASCIIPrintf(viewer, "  vectors orthogonalized twice so far: %" PetscInt64_FMT "\n",
                                   PetscInt64(arnoldi_.second_passes())));
  if (!settings.verify) PetscCall(PetscViewerASCIIPrintf(viewer, "  convergence is not verified\n"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Tgmres::Uninstall() {
  PetscFunctionBegin;
  PetscCall(ReplaceModifyPc(modify_pc, {}));
  for (const char *name : {"KSPGMRESSetRestart_C", "KSPGMRESGetRestart_C", kSetModifyPc})
    PetscCall(PetscObjectComposeFunction(AsObject(ksp_), name, static_cast<void (*)()>(nullptr)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RegisterTgmres() { return KSPRegister(KSPTGMRES, CreateTgmres); }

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
