#include "scheme.hpp"

#include "fields.hpp"
#include "operators.hpp"
#include "point.hpp"

namespace {

constexpr PetscReal kDefaultTolerance = 1e-10;

PetscErrorCode CreateSolvers(Scheme &scheme) {
  const PetscInt history = scheme.state.settings.history;
  PetscReal tolerance;

  PetscFunctionBeginUser;
  PetscCall(scheme.psi_solver.Create("psi", nullptr, scheme.psi_matrix, history, kDefaultTolerance));
  PetscCall(KSPGetTolerances(scheme.psi_solver.ksp(), &tolerance, nullptr, nullptr, nullptr));
  PetscCall(scheme.phi_solver.Create("phi", "phi_", scheme.phi_matrix, history, tolerance));
  PetscFunctionReturn(kSuccess);
}

// Adds `share` of phi's second difference to the rise, and puts the new potential into psi's matrix.
PetscErrorCode AdvanceRise(Scheme &scheme, PetscReal share) {
  State &state = scheme.state;
  const PetscReal dt = state.settings.dt;
  const auto add_source = LOOP_BODY(PetscInt p, const PetscScalar *psi, PetscScalar *b) {
    b[p] = dt * dt * (LoadPsi(psi, p).density() - b[p]);
  };
  Vec difference;

  PetscFunctionBeginUser;
  PetscCall(ApplyK(state, state.phi, scheme.work));
  PetscCall(ForEach(state.points(), add_source, Read{state.psi}, Update{scheme.work}));
  PetscCall(scheme.phi_solver.Solve(state.step, scheme.work, &difference));
  PetscCall(VecAXPY(state.rise, share, difference));
  PetscCall(UpdatePotential(state, scheme.psi_matrix));
  PetscFunctionReturn(kSuccess);
}

// (x, K x)
PetscErrorCode MeasureStiffness(const Scheme &scheme, Vec x, PetscReal *product) {
  PetscFunctionBeginUser;
  PetscCall(ApplyK(scheme.state, x, scheme.work));
  PetscCall(VecDotRealPart(x, scheme.work, product));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode Start(const Settings &s, const StorageTypes &types, Scheme &scheme) {
  State &state = scheme.state;

  PetscFunctionBeginUser;
  state.settings = s;
  PetscCall(CreateGrid(s.dim, {s.n, s.dim > 1 ? s.n : 1, s.dim > 2 ? s.n : 1},
                       s.periodic ? DM_BOUNDARY_PERIODIC : DM_BOUNDARY_GHOSTED, types, state.da.address()));
  PetscCall(DMDAGetLocalInfo(state.da, &state.box));
  PetscCall(CreatePsiMatrix(state, &scheme.psi_matrix));
  PetscCall(CreatePhiMatrix(state, &scheme.phi_matrix));
  PetscCall(CreateSolvers(scheme));
  PetscCall(MatCreateVecs(scheme.psi_matrix, state.psi.address(), nullptr));
  for (OwnedVec *field : {&state.phi, &state.rise, &scheme.work})
    PetscCall(DMCreateGlobalVector(state.da, field->address()));
  PetscCall(SetInitialData(state));
  PetscCall(AdvanceRise(scheme, 0.5)); // the second-order term of Taylor's series
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Step(Scheme &scheme) {
  State &state = scheme.state;
  Vec midpoint;

  PetscFunctionBeginUser;
  ++state.step;
  PetscCall(scheme.psi_solver.Solve(state.step, state.psi, &midpoint));
  PetscCall(VecAXPBY(state.psi, 2, -1, midpoint));
  PetscCall(VecAXPY(state.phi, 1, state.rise));
  PetscCall(AdvanceRise(scheme, 1));
  PetscFunctionReturn(kSuccess);
}

// The energy is -(psi, H psi) + |rise / dt|^2 / 2 + the mean of (phi, K phi) / 2 over this level and the next
PetscErrorCode MeasureInvariants(const Scheme &scheme, Invariants *invariants) {
  const State &state = scheme.state;
  const PetscReal dt = state.settings.dt;
  const auto imaginary_product = LOOP_BODY(PetscInt p, const PetscScalar *x, const PetscScalar *y, PetscScalar *out) {
    const Psi left = LoadPsi(x, p), right = LoadPsi(y, p);
    out[p] = left.re * right.im - left.im * right.re;
  };
  OwnedVec product, next_phi;
  PetscScalar hamiltonian; // times -dt/2
  PetscReal psi, rise, stiffness, next_stiffness;

  PetscFunctionBeginUser;
  PetscCall(VecDuplicate(state.psi, product.address()));
  PetscCall(MatMult(scheme.psi_matrix, state.psi, product));
  PetscCall(ForEach(state.points(), imaginary_product, Read{state.psi}, Read{product}, Write{scheme.work}));
  PetscCall(VecSum(scheme.work, &hamiltonian));
  PetscCall(VecNorm(state.psi, NORM_2, &psi));
  PetscCall(VecNorm(state.rise, NORM_2, &rise));
  PetscCall(VecDuplicate(state.phi, next_phi.address()));
  PetscCall(VecWAXPY(next_phi, 1, state.rise, state.phi));
  PetscCall(MeasureStiffness(scheme, state.phi, &stiffness));
  PetscCall(MeasureStiffness(scheme, next_phi, &next_stiffness));
  const PetscReal volume = PetscPowRealInt(state.settings.h, state.settings.dim);
  invariants->mass = volume * psi * psi;
  invariants->energy =
      volume * (2 / dt * PetscRealPart(hamiltonian) + PetscSqr(rise / dt) / 2 + (stiffness + next_stiffness) / 4);
  PetscFunctionReturn(kSuccess);
}
