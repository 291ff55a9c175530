#include "fields.hpp"

#include "cases.hpp"
#include "point.hpp"
#include "vtk.hpp"

namespace {

HOST_DEVICE Position PositionOf(const Settings &s, const DMDALocalInfo &box, PetscInt p) {
  const GridIndex at = IndexOf(box, p);
  return {s.first + s.h * at.i, s.dim > 1 ? s.first + s.h * at.j : 0, s.dim > 2 ? s.first + s.h * at.k : 0};
}

enum class Part { Density, Real, Imaginary };

PetscErrorCode ExtractPsi(const State &state, Part part, Vec field) {
  const auto extract = LOOP_BODY(PetscInt p, const PetscScalar *psi, PetscScalar *out) {
    const Psi value = LoadPsi(psi, p);
    if (part == Part::Density) out[p] = value.density();
    else out[p] = part == Part::Real ? value.re : value.im;
  };
  return ForEach(state.points(), extract, Read{state.psi}, Write{field});
}

} // namespace

PetscErrorCode SetInitialData(State &state) {
  const Settings s = state.settings;
  const DMDALocalInfo box = state.box;
  const auto set = LOOP_BODY(PetscInt p, PetscScalar * psi, PetscScalar * phi, PetscScalar * rise) {
    const Values initial = Evaluate(s, PositionOf(s, box, p), 0);
    StorePsi(psi, p, {initial.psi_re, initial.psi_im});
    phi[p] = initial.phi;
    rise[p] = s.dt * initial.phi_t;
  };
  return ForEach(state.points(), set, Write{state.psi}, Write{state.phi}, Write{state.rise});
}

PetscErrorCode MeasureErrors(const State &state, PetscReal *psi_error, PetscReal *phi_error) {
  const Settings s = state.settings;
  const DMDALocalInfo box = state.box;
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
  VtkGrid grid{VtkGrid::Values::AtPoints, {{{0}, {0}, {0}}}, state.time()};
  for (int axis = 0; axis < s.dim; ++axis) {
    grid.coordinates[axis].resize(s.n);
    for (PetscInt i = 0; i < s.n; ++i) grid.coordinates[axis][i] = s.first + s.h * i;
  }
  return WriteVtk(path, state.da, grid,
                  {{"density", [&](Vec field) { return ExtractPsi(state, Part::Density, field); }},
                   {"psi_re", [&](Vec field) { return ExtractPsi(state, Part::Real, field); }},
                   {"psi_im", [&](Vec field) { return ExtractPsi(state, Part::Imaginary, field); }},
                   {"phi", [&](Vec field) { return VecCopy(state.phi, field); }}});
}
