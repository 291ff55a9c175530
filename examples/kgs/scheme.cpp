#include "scheme.hpp"

#include "memory.hpp"
#include "point.hpp"
#include "resolution.hpp"

#include <numeric>

namespace {

constexpr PetscReal kDefaultTolerance = 1e-10;

PetscErrorCode Discretise(State &state, Operators &operators) {
  Settings &s = state.settings;
  const bool has_order = s.order > 0;
  Scales scales;

  PetscFunctionBeginUser;
  if (!has_order) s.order = kLowestChosenOrder;
  PetscCall(operators.CreateLaplacian(state));
  if (has_order && s.dt > 0) PetscFunctionReturn(kSuccess);
  PetscCall(MeasureScales(state, operators.laplacian(), 1, &scales));
  if (s.dt == 0) PetscCall(DivideTime(ChooseStep(s, scales), &s));
  if (has_order || ChooseOrder(s, scales) == s.order) PetscFunctionReturn(kSuccess);
  s.order = ChooseOrder(s, scales);
  PetscCall(CheckSize(state));
  PetscCall(operators.CreateLaplacian(state));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CreateSolvers(Scheme &scheme) {
  const PetscInt history = scheme.state.settings.history;
  Operators &operators = scheme.operators;
  std::array<char, 64> phi_pc{};
  PetscReal tolerance;

  PetscFunctionBeginUser;
  PetscCall(operators.CreatePsiMatrix(scheme.state));
  PetscCall(scheme.psi_solver.Create("psi", nullptr, operators.psi_matrix(), history, kDefaultTolerance));
  PetscCall(KSPGetTolerances(scheme.psi_solver.ksp(), &tolerance, nullptr, nullptr, nullptr));
  PetscCall(PetscOptionsGetString(nullptr, nullptr, "-phi_pc_type", phi_pc.data(), phi_pc.size(), nullptr));
  PetscCall(operators.CreatePhiMatrix(scheme.state, phi_pc.data() != std::string(PCNONE)));
  PetscCall(scheme.phi_solver.Create("phi", "phi_", operators.phi_matrix(), history, tolerance));
  PetscFunctionReturn(kSuccess);
}

// Adds `share` of phi's second difference to the rise, and puts the new potential into psi's matrix.
PetscErrorCode AdvanceRise(Scheme &scheme, PetscReal share) {
  State &state = scheme.state;
  const PetscReal dt = state.settings.dt, lambda = state.settings.equation.lambda;
  const auto add_source = LOOP_BODY(PetscInt p, const PetscScalar *psi, PetscScalar *b) {
    b[p] = dt * dt * (lambda * LoadPsi(psi, p).density() - b[p]);
  };
  Vec difference;

  PetscFunctionBeginUser;
  PetscCall(scheme.operators.ApplyK(state.settings.equation, state.phi, scheme.work));
  PetscCall(ForEach(state.points(), add_source, Read{state.psi}, Update{scheme.work}));
  PetscCall(scheme.phi_solver.Solve(state.step, scheme.work, &difference));
  PetscCall(VecAXPY(state.rise, share, difference));
  PetscCall(scheme.operators.UpdatePotential(state));
  PetscFunctionReturn(kSuccess);
}

// (x, K x)
PetscErrorCode MeasureStiffness(const Scheme &scheme, Vec x, PetscReal *product) {
  PetscFunctionBeginUser;
  PetscCall(scheme.operators.ApplyK(scheme.state.settings.equation, x, scheme.work));
  PetscCall(VecDotRealPart(x, scheme.work, product));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode CheckSize(const State &state) {
  constexpr double kSolverVectors = 40; // GMRES(30), the state and the grid
  const Settings &s = state.settings;
  const double points = s.points(), stencil = double(s.dim * (s.order > 0 ? s.order : kLowestChosenOrder)) + 1;
  const double psi_nonzeros = points * kPsiComponents * (stencil + kPsiComponents - 1);
  const double vector_size = points * (kPsiComponents * kSolverVectors + (kPsiComponents + 1.0) * double(s.history));
  return CheckFits("a grid of " + GridName(s) + " points", {psi_nonzeros + points * stencil, vector_size, psi_nonzeros},
                   state.types.vec.c_str());
}

PetscErrorCode SetUp(Scheme &scheme) {
  PetscFunctionBeginUser;
  PetscCall(Discretise(scheme.state, scheme.operators));
  PetscCall(CreateSolvers(scheme));
  PetscCall(VecDuplicate(scheme.state.phi, scheme.work.address()));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Start(Scheme &scheme) {
  PetscFunctionBeginUser;
  PetscCall(VecScale(scheme.state.rise, scheme.state.settings.dt));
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

// The energy is -(psi, H psi) + (g / lambda) (|rise / dt|^2 + S) / 2, where S is the mean of (phi, K phi) over this
// level and the next.
PetscErrorCode MeasureInvariants(const Scheme &scheme, Invariants *invariants) {
  const State &state = scheme.state;
  const Settings &s = state.settings;
  const auto imaginary_product = LOOP_BODY(PetscInt p, const PetscScalar *x, const PetscScalar *y, PetscScalar *out) {
    const Psi left = LoadPsi(x, p), right = LoadPsi(y, p);
    out[p] = left.re * right.im - left.im * right.re;
  };
  OwnedVec product, next_phi;
  PetscScalar hamiltonian; // times -dt/2
  PetscReal psi, rise, stiffness, next_stiffness;

  PetscFunctionBeginUser;
  PetscCall(VecDuplicate(state.psi, product.address()));
  PetscCall(MatMult(scheme.operators.psi_matrix(), state.psi, product));
  PetscCall(ForEach(state.points(), imaginary_product, Read{state.psi}, Read{product}, Write{scheme.work}));
  PetscCall(VecSum(scheme.work, &hamiltonian));
  PetscCall(VecNorm(state.psi, NORM_2, &psi));
  PetscCall(VecNorm(state.rise, NORM_2, &rise));
  PetscCall(VecDuplicate(state.phi, next_phi.address()));
  PetscCall(VecWAXPY(next_phi, 1, state.rise, state.phi));
  PetscCall(MeasureStiffness(scheme, state.phi, &stiffness));
  PetscCall(MeasureStiffness(scheme, next_phi, &next_stiffness));
  const PetscReal volume = std::accumulate(s.h.begin(), s.h.begin() + s.dim, PetscReal(1), std::multiplies<>());
  const PetscReal weight = s.equation.lambda == 0 ? 1 : s.equation.g / s.equation.lambda;
  const PetscReal phi_energy = PetscSqr(rise / s.dt) / 2 + (stiffness + next_stiffness) / 4;
  invariants->mass = volume * psi * psi;
  invariants->energy = volume * (2 / s.dt * PetscRealPart(hamiltonian) + weight * phi_energy);
  PetscFunctionReturn(kSuccess);
}
