#include "fields.hpp"

#include "cases.hpp"
#include "objects.hpp"
#include "point.hpp"
#include "vtk.hpp"

namespace {

HOST_DEVICE Position PositionOf(const Settings &s, const Box &box, PetscInt p) {
  const PetscInt line = p / box.size[0];
  const PetscInt i = box.first[0] + p % box.size[0], j = box.first[1] + line % box.size[1],
                 k = box.first[2] + line / box.size[1];
  return {s.first[0] + s.h[0] * i, s.first[1] + s.h[1] * j, s.first[2] + s.h[2] * k};
}

} // namespace

PetscErrorCode CreateFields(State &state) {
  const VecType type = state.types.vec.c_str();

  PetscFunctionBeginUser;
  PetscCall(state.partition.SetUp(state.settings.n));
  PetscCall(CreateVector(PETSC_COMM_WORLD, kPsiComponents * state.points(), type, state.psi.address()));
  PetscCall(VecSetBlockSize(state.psi, kPsiComponents));
  PetscCall(CreateVector(PETSC_COMM_WORLD, state.points(), type, state.phi.address()));
  PetscCall(VecDuplicate(state.phi, state.rise.address()));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ExtractPsi(const State &state, Part part, Vec field) {
  const auto extract = LOOP_BODY(PetscInt p, const PetscScalar *psi, PetscScalar *out) {
    const Psi value = LoadPsi(psi, p);
    if (part == Part::Density) out[p] = value.density();
    else out[p] = part == Part::Real ? value.re : value.im;
  };
  return ForEach(state.points(), extract, Read{state.psi}, Write{field});
}

PetscErrorCode SetInitialData(State &state) {
  const Settings s = state.settings;
  const Box box = state.partition.box();
  const auto set = LOOP_BODY(PetscInt p, PetscScalar * psi, PetscScalar * phi, PetscScalar * rise) {
    const Values initial = Evaluate(s, PositionOf(s, box, p), 0);
    StorePsi(psi, p, {initial.psi_re, initial.psi_im});
    phi[p] = initial.phi;
    rise[p] = initial.phi_t;
  };
  return ForEach(state.points(), set, Write{state.psi}, Write{state.phi}, Write{state.rise});
}

PetscErrorCode MeasureErrors(const State &state, PetscReal *psi_error, PetscReal *phi_error) {
  const Settings s = state.settings;
  const Box box = state.partition.box();
  const PetscReal t = state.time();
  const auto compare =
      LOOP_BODY(PetscInt p, const PetscScalar *psi, const PetscScalar *phi, PetscScalar *of_psi, PetscScalar *of_phi) {
    const Values exact = Evaluate(s, PositionOf(s, box, p), t);
    const Psi value = LoadPsi(psi, p);
    of_psi[p] = PetscHypotReal(value.re - exact.psi_re, value.im - exact.psi_im);
    of_phi[p] = phi[p] - exact.phi;
  };
  OwnedVec psi_errors, phi_errors;

  PetscFunctionBeginUser;
  PetscCall(VecDuplicate(state.phi, psi_errors.address()));
  PetscCall(VecDuplicate(state.phi, phi_errors.address()));
  PetscCall(ForEach(state.points(), compare, Read{state.psi}, Read{state.phi}, Write{psi_errors}, Write{phi_errors}));
  PetscCall(VecNorm(psi_errors, NORM_INFINITY, psi_error));
  PetscCall(VecNorm(phi_errors, NORM_INFINITY, phi_error));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode WriteFields(const State &state, const std::string &path) {
  const Settings &s = state.settings;
  VtkGrid grid{VtkGrid::Values::AtPoints, {}, state.time()};
  std::vector<VtkArray> arrays{{"density", {}}, {"psi_re", {}}, {"psi_im", {}}, {"phi", {}}};
  OwnedVec field;

  PetscFunctionBeginUser;
  for (int axis = 0; axis < 3; ++axis)
    for (PetscInt i = 0; i < s.n[axis]; ++i) grid.coordinates[axis].push_back(s.first[axis] + s.h[axis] * i);
  PetscCall(VecDuplicate(state.phi, field.address()));
  for (const Part part : {Part::Density, Part::Real, Part::Imaginary}) {
    PetscCall(ExtractPsi(state, part, field));
    PetscCall(state.partition.Gather(field, 1, &arrays[int(part)].values));
  }
  PetscCall(state.partition.Gather(state.phi, 1, &arrays.back().values));
  PetscCall(WriteVtk(path, grid, arrays));
  PetscFunctionReturn(kSuccess);
}
