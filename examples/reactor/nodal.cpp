#include "nodal.hpp"

#include "refinement.hpp"

namespace {

// Solutions of rising order on the same nodes, each of which starts from the one before it.
class Ladder {
public:
  Ladder(Problem problem, MeshSolver &solver) : problem_(problem), solver_(solver) {}

  // Sets the coarse mesh up. `mode` is the core's if the problem is a source's, and else null.
  PetscErrorCode Start(const Deck &deck, const Axes &axes, const Solution *mode) {
    constexpr double kLeastShift = 1.15; // times k; a nearer one magnifies the coarse mesh's own error

    PetscFunctionBeginUser;
    PetscCall(CheckOrder(deck, axes, 2));
    PetscCall(CreateMesh(deck, axes, 1, &top.mesh));
    if (!deck.has_fuel()) PetscFunctionReturn(kSuccess);
    PetscCall(solver_.Solve(nullptr, nullptr, solver_.settings.tolerance, &top));
    gap_ = 1 - top.dominance_ratio;
    PetscCall(coarse_.emplace().Create(top.mesh, top.k * std::max(kLeastShift, mode ? 1 / mode->k : 0), solver_.types));
    PetscFunctionReturn(kSuccess);
  }

  // The residual that leaves the flux within `error`. A mode's error is at most about its residual over the gap to the
  // next eigenvalue. That counts only up to a limit, which keeps k right too.
  double ToleranceFor(double error) const {
    constexpr double kWidestGap = 0.01, kLeastTolerance = 1e-8;
    constexpr double kSourceMargin = 1e-3; // for fluxes far below the source's own
    if (solver_.settings.is_tolerance_fixed) return solver_.settings.tolerance;
    return std::max(error * (problem_ == Problem::Source ? kSourceMargin : std::min(gap_, kWidestGap)),
                    kLeastTolerance);
  }

  PetscErrorCode Climb(int order, double tolerance) {
    constexpr double kFewUnknowns = 1e4; // with which all printed digits cost next to nothing
    Solution next;

    PetscFunctionBeginUser;
    next.problem = problem_;
    PetscCall(CheckOrder(*top.mesh.deck, top.mesh.axes, order));
    PetscCall(CreateMesh(*top.mesh.deck, top.mesh.axes, order, &next.mesh));
    if (next.mesh.CountUnknowns() < kFewUnknowns) tolerance = std::min<double>(tolerance, solver_.settings.tolerance);
    // Order 1 is no guess: its solvers may tilt a symmetric core.
    PetscCall(
        solver_.Solve(top.mesh.basis.order() > 1 ? &top : nullptr, coarse_ ? &*coarse_ : nullptr, tolerance, &next));
    top = std::move(next);
    PetscFunctionReturn(kSuccess);
  }

  Solution top;

private:
  PetscErrorCode CheckOrder(const Deck &deck, const Axes &axes, int order) const {
    const double cells = double(axes[0].count()) * double(axes[1].count()) * double(axes[2].count());
    return CheckSize(deck, cells, Basis(deck.dim, order), solver_.types);
  }

  Problem problem_;
  MeshSolver &solver_;
  double gap_ = 1;
  std::optional<CoarseMesh> coarse_;
};

// Ends with errors within their tolerances, or else where more nodes are cheaper than more orders.
PetscErrorCode ClimbUntilSettled(int first_order, double tolerance, Ladder &ladder, Errors *errors) {
  constexpr int kUsualOrder = 6;
  constexpr double kGain = 3;        // of one order, about
  constexpr double kMostShare = 0.2; // of the tolerance, that the iteration's own error may take
  constexpr double kMostSlack = 20;  // in that, at an order that only leads to the next
  Estimator estimator;

  PetscFunctionBeginUser;
  for (int order = first_order; order <= Basis::kMostOrder; ++order) {
    const double excess = estimator.errors().Excess(tolerance);
    if (order > std::max(kUsualOrder, first_order + 1) && excess > kGain) break;
    const bool may_be_last = order >= kUsualOrder || excess < kGain * kGain;
    const double slack = may_be_last ? 1 : std::min(kMostSlack, excess / kGain);
    const double share = std::min(kMostShare, estimator.LowestPower() / 2);
    PetscCall(ladder.Climb(order, ladder.ToleranceFor(slack * share * tolerance)));
    PetscCall(estimator.Add(ladder.top));
    if (may_be_last && estimator.errors().Excess(tolerance) <= 1) break;
  }
  *errors = estimator.errors();
  PetscFunctionReturn(kSuccess);
}

// Where very unlike materials meet at a point, each refinement gains little and costs several times the last.
bool MayRefine(const NodalSettings &settings, int refinements, double first_work, double work) {
  constexpr int kMostRefinements = 12;
  constexpr double kMostGrowth = 30, kSmallWork = 3e8; // some seconds of one core
  if (settings.most_refinements >= 0) return refinements < settings.most_refinements;
  return refinements < kMostRefinements && work < std::max(kMostGrowth * first_work, kSmallWork);
}

PetscErrorCode ChooseNodes(const Deck &deck, const NodalSettings &settings, const StorageTypes &types, Axes *axes) {
  constexpr double kEndWidth = 25; // cm; an assembly of a light-water core is then one node
  const CellSize size = SizeOfCells(deck, settings.node_size, settings.node_size);

  PetscFunctionBeginUser;
  if (settings.node_size > 0) PetscCall(CheckSize(deck, CountCells(deck, size), Basis(deck.dim, 2), types));
  *axes = settings.node_size > 0 ? DivideEvenly(deck, size) : DivideGradually(deck, kEndWidth);
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode SolveAtOrder(const Deck &deck, const Axes &axes, const Solution *mode, int order, double tolerance,
                            MeshSolver &solver, Solution *solution) {
  Ladder ladder(solution->problem, solver);

  PetscFunctionBeginUser;
  PetscCall(ladder.Start(deck, axes, mode));
  PetscCall(ladder.Climb(order, tolerance));
  *solution = std::move(ladder.top);
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode NodalSettings::SetFromOptions() {
  PetscBool has_size = PETSC_FALSE, has_order = PETSC_FALSE;

  PetscFunctionBeginUser;
  PetscOptionsBegin(PETSC_COMM_WORLD, nullptr, "Nodal method", nullptr);
  PetscCall(PetscOptionsReal("-node_size", "The widest that a node may be, in cm", nullptr, node_size, &node_size,
                             &has_size));
  PetscCall(PetscOptionsInt("-nodal_order", "A fixed order, with no control of the error", nullptr, order, &order,
                            &has_order));
  if (!has_order) {
    PetscCall(PetscOptionsReal("-nodal_rtol", "Relative error allowed in a power; k-eff gets a hundredth of it",
                               nullptr, tolerance, &tolerance, nullptr));
    PetscCall(PetscOptionsInt("-nodal_max_refinements", "Most refinements of the nodes; -1 limits their work", nullptr,
                              most_refinements, &most_refinements, nullptr));
  }
  PetscOptionsEnd();
  PetscCheck(!has_size || (node_size > 0 && std::isfinite(node_size)), PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-node_size must be positive, not %g", double(node_size));
  PetscCheck(!has_order || (order >= 2 && order <= Basis::kMostOrder), PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-nodal_order must be from 2 to %d, not %" PetscInt_FMT, Basis::kMostOrder, order);
  PetscCheck(tolerance > 0 && tolerance < 1, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-nodal_rtol must lie between 0 and 1, not %g", double(tolerance));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode SolveByNodes(const Deck &deck, const Solution *mode, const NodalSettings &settings, MeshSolver &solver,
                            Solution *solution, std::optional<Errors> *errors) {
  const int first_order = mode ? mode->mesh.basis.order() - 1 : 2; // at lower ones, a subcritical core may not be so
  const double earlier_work = solver.work;
  double first_work = 0;
  Axes axes;

  PetscFunctionBeginUser;
  if (mode) axes = mode->mesh.axes;
  else PetscCall(ChooseNodes(deck, settings, solver.types, &axes));
  if (settings.order > 0) {
    PetscCall(SolveAtOrder(deck, axes, mode, int(settings.order), solver.settings.tolerance, solver, solution));
    PetscFunctionReturn(kSuccess);
  }
  for (int refinements = 0;; ++refinements) {
    Ladder ladder(solution->problem, solver);
    PetscCall(ladder.Start(deck, axes, mode));
    PetscCall(ClimbUntilSettled(first_order, settings.tolerance, ladder, &errors->emplace()));
    *solution = std::move(ladder.top);
    const double work = solver.work - earlier_work;
    if (refinements == 0) first_work = work;
    if ((*errors)->Excess(settings.tolerance) <= 1 || !MayRefine(settings, refinements, first_work, work)) break;
    PetscCall(Refine(*solution, &axes));
  }
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode SolveLike(const Solution &other, const Deck &deck, MeshSolver &solver, Solution *solution) {
  return SolveAtOrder(deck, other.mesh.axes, nullptr, other.mesh.basis.order(), other.tolerance, solver, solution);
}
