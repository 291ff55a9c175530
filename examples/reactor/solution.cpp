#include "solution.hpp"

#include "memory.hpp"
#include "solver.hpp"

#include <cmath>

namespace {

// Of the cells' means, over all groups and ranks.
PetscErrorCode GetRange(const Solution &solution, double *least, double *most) {
  const Mesh &mesh = solution.mesh;
  const PetscScalar *flux;
  std::array<double, 2> extremes{}; // the first is negated

  PetscFunctionBeginUser;
  PetscCall(VecGetArrayRead(solution.flux, &flux));
  for (PetscInt i = 0, step = mesh.basis.size(), end = mesh.rows() * mesh.deck->groups; i < end; i += step)
    extremes = {std::max(extremes[0], -flux[i]), std::max(extremes[1], flux[i])};
  PetscCall(VecRestoreArrayRead(solution.flux, &flux));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, extremes.data(), 2, MPI_DOUBLE, MPI_MAX, PETSC_COMM_WORLD));
  *least = -extremes[0];
  *most = extremes[1];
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
  if (basis.order() == 1) PetscCall(PetscSNPrintf(mesh.data(), mesh.size(), ": a mesh of %.3g cells", cells));
  else PetscCall(PetscSNPrintf(mesh.data(), mesh.size(), ": a mesh of %.3g nodes of order %d", cells, basis.order()));
  PetscCall(
      CheckFits(deck.path + mesh.data(),
                {is_nodal ? entries : deck.groups * entries, scalars, std::max({unknowns, entries, coefficients})},
                types.vec.c_str()));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CheckSign(const Solution &solution) {
  double least, most;

  PetscFunctionBeginUser;
  PetscCall(GetRange(solution, &least, &most));
  PetscCheck(-least <= 10 * std::sqrt(solution.tolerance) * most, PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED,
             "%s: the %s iteration found a flux that changes sign; lower -ksp_rtol", solution.mesh.deck->path.c_str(),
             solution.problem == Problem::Mode ? "eigenvalue" : "source");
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
  double least, most;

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
  if (source) PetscFunctionReturn(kSuccess);
  PetscCall(GetRange(*solution, &least, &most));
  if (-least > most) PetscCall(VecScale(solution->flux, -1));
  PetscFunctionReturn(kSuccess);
}
