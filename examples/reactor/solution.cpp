#include "solution.hpp"

#include "memory.hpp"
#include "objects.hpp"
#include "solver.hpp"

#include <cmath>

namespace {

// A mode may come out negative. This turns it over, and finds what is left of the other sign.
PetscErrorCode Orient(const Multigroup &system, VecType type, Solution *solution) {
  OwnedVec means;
  PetscReal least, most;

  PetscFunctionBeginUser;
  PetscCall(CreateVector(PETSC_COMM_WORLD, solution->mesh.cells * system.groups, type, means.address()));
  PetscCall(RestrictToMeans(system, solution->flux, means));
  PetscCall(VecMin(means, nullptr, &least));
  PetscCall(VecMax(means, nullptr, &most));
  const bool turns = solution->problem == Problem::Mode && -least > most;
  if (turns) PetscCall(VecScale(solution->flux, -1));
  solution->least = turns ? -most : least;
  solution->most = turns ? -least : most;
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode CheckSize(const Deck &deck, double cells, const Basis &basis, const StorageTypes &types) {
  constexpr double kGroupVectors = 5, kRowVectors = 4; // CG and its preconditioner; the mesh and work space
  const double rows = cells * basis.size(), unknowns = rows * deck.groups, stencil = 2 * deck.dim + 1;
  const bool is_nodal = basis.order() > 1;
  const double coefficients = is_nodal ? cells * 4 * deck.dim * (basis.order() + 1) : 0;       // of one group
  const double entries = cells * (is_nodal ? deck.groups * (deck.groups + stencil) : stencil); // of the largest matrix
  const double scalars =
      unknowns * (CountIterationVectors(deck) + kGroupVectors) + rows * kRowVectors + deck.groups * coefficients;
  std::array<char, 64> mesh{};

  PetscFunctionBeginUser;
  if (!is_nodal) PetscCall(PetscSNPrintf(mesh.data(), mesh.size(), ": a mesh of %.3g cells", cells));
  else PetscCall(PetscSNPrintf(mesh.data(), mesh.size(), ": a mesh of %.3g nodes of order %d", cells, basis.order()));
  PetscCall(
      CheckFits(deck.path + mesh.data(),
                {is_nodal ? entries : deck.groups * entries, scalars, std::max({unknowns, entries, coefficients})},
                types.vec.c_str()));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CheckSign(const Solution &solution) {
  PetscFunctionBeginUser;
  PetscCheck(-solution.least <= 10 * std::sqrt(solution.tolerance) * solution.most, PETSC_COMM_WORLD,
             PETSC_ERR_NOT_CONVERGED,
             "%s: the %s iteration found a flux that changes sign; lower -eigen_rtol or -ksp_rtol",
             solution.mesh.deck->path.c_str(), solution.problem == Problem::Mode ? "eigenvalue" : "source");
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode MeshSolver::SetFromOptions() {
  PetscFunctionBeginUser;
  PetscCall(settings.SetFromOptions());
  PetscCall(GetStorageTypes(MATDIAADAPTIVE, &types));
  PetscCall(PetscLogStageRegister("Iterations", &stage_));
  PetscFunctionReturn(kSuccess);
}

// Says once which solvers the method uses, and has the options checked as soon as all of them have been used.
PetscErrorCode MeshSolver::Introduce(const Multigroup &system, Task *task) {
  const bool is_nodal = system.moments > 1;

  PetscFunctionBeginUser;
  if (is_introduced_) PetscFunctionReturn(kSuccess);
  PetscCall(DescribeSolver(is_nodal ? "for the nodes" : "for each group", system.solvers.front()));
  if (task->coarse) PetscCall(DescribeSolver("for the coarse mesh", task->coarse->solver()));
  is_introduced_ = is_nodal == uses_nodes;
  if (is_introduced_) task->after_first_step = RefuseUnreadOptions;
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode MeshSolver::Solve(const Solution *lower, CoarseMesh *coarse, double tolerance, Solution *solution) {
  const Mesh &mesh = solution->mesh;
  const double start = MPI_Wtime();
  Multigroup system;
  OwnedVec source, guess;
  Mode mode;

  PetscFunctionBeginUser;
  PetscCall(CreateMultigroup(mesh, types, &system));
  if (solution->problem == Problem::Source) {
    PetscCall(CreateFlux(system, source.address()));
    PetscCall(SetFixedSource(mesh, source));
  }
  if (lower) {
    PetscCall(CreateFlux(system, guess.address()));
    PetscCall(RaiseOrder(system, lower->mesh.basis.size(), lower->flux, guess));
  }
  Task task{tolerance, source, guess, coarse, nullptr};
  PetscCall(Introduce(system, &task));

  const double ready = MPI_Wtime();
  PetscCall(PetscLogStagePush(stage_));
  const PetscErrorCode outcome = Iterate(system, task, settings, &mode);
  PetscCall(PetscLogStagePop());
  PetscCall(outcome);
  setup_seconds += ready - start;
  seconds += MPI_Wtime() - ready;
  iterations += mode.iterations;
  linear_iterations += system.iterations;
  work += double(system.iterations) * double(mesh.Stride(3)) * mesh.basis.size();

  solution->k = mode.k;
  solution->dominance_ratio = mode.dominance_ratio;
  solution->tolerance = tolerance;
  solution->flux = std::move(mode.flux);
  PetscCall(Orient(system, types.vec.c_str(), solution));
  PetscFunctionReturn(kSuccess);
}
