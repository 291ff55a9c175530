#include "settings.hpp"

#include "driver.hpp"

#include <array>
#include <cmath>

namespace {

constexpr std::array kCases{"plane", "soliton", "collision"};
constexpr std::array kBoundaries{"periodic", "dirichlet"};
constexpr std::array kDirections{"diagonal", "axis"};
constexpr PetscInt kMostHistory = 12, kMostSteps = 1000000000;

void PlaceGrid(Settings *s) {
  PetscReal corner = 0;
  if (s->kind == Case::Plane) {
    s->side = 2 * PETSC_PI;
  } else if (s->kind == Case::Soliton) {
    s->side = s->diagonal ? 40 * PETSC_SQRT2 : 40;
  } else {
    s->side = 20;
    corner = -10;
  }
  s->h = s->side / PetscReal(s->periodic ? s->n : s->n + 1.0);
  s->first = s->periodic ? corner : corner + s->h;
}

} // namespace

PetscErrorCode ReadSettings(Settings *s) {
  constexpr PetscErrorCode kBad = PETSC_ERR_USER_INPUT;
  MPI_Comm comm = PETSC_COMM_WORLD;
  PetscInt kind = PetscInt(s->kind), boundary = 0, direction = 0;
  PetscReal end = 1;

  PetscFunctionBeginUser;
  PetscOptionsBegin(comm, nullptr, "Klein-Gordon-Schroedinger problem", nullptr);
  const auto choose = [&](const char *option, const char *text, const auto &names, PetscInt *choice) {
    return PetscOptionsEList(option, text, nullptr, names.data(), names.size(), names[*choice], choice, nullptr);
  };
  PetscCall(choose("-case", "Initial data", kCases, &kind));
  PetscCall(choose("-boundary", "Condition on the walls", kBoundaries, &boundary));
  PetscCall(choose("-direction", "Where the soliton runs", kDirections, &direction));
  PetscCall(PetscOptionsInt("-dim", "Dimensions", nullptr, s->dim, &s->dim, nullptr));
  PetscCall(PetscOptionsInt("-n", "Points along each axis", nullptr, s->n, &s->n, nullptr));
  PetscCall(PetscOptionsReal("-dt", "Time step", nullptr, s->dt, &s->dt, nullptr));
  PetscCall(PetscOptionsReal("-t_end", "Final time", nullptr, end, &end, nullptr));
  PetscCall(PetscOptionsInt("-guess_history", "Earlier solutions that a solve starts from", nullptr, s->history,
                            &s->history, nullptr));
  PetscOptionsEnd();
  s->kind = Case(kind);
  s->periodic = boundary == 0;
  s->diagonal = direction == 0 && s->dim > 1;

  PetscCheck(s->dim >= 1 && s->dim <= 3, comm, kBad, "-dim must be 1, 2 or 3, not %" PetscInt_FMT, s->dim);
  PetscCheck(s->n >= 3, comm, kBad, "-n must be at least 3, not %" PetscInt_FMT, s->n);
  PetscCheck(s->dt > 0 && std::isfinite(s->dt), comm, kBad, "-dt must be positive, not %g", double(s->dt));
  PetscCheck(end > 0 && std::isfinite(end), comm, kBad, "-t_end must be positive, not %g", double(end));
  PetscCheck(end / s->dt <= kMostSteps, comm, kBad, "-t_end %g and -dt %g make more than %" PetscInt_FMT " steps",
             double(end), double(s->dt), kMostSteps);
  PetscCheck(s->history >= 0 && s->history <= kMostHistory, comm, kBad,
             "-guess_history must be 0 to %" PetscInt_FMT ", not %" PetscInt_FMT, kMostHistory, s->history);
  PetscCheck(s->periodic || s->kind == Case::Collision, comm, kBad,
             "-case %s does not vanish on the walls, so it needs -boundary periodic", kCases[kind]);

  // The scheme needs equal steps, so all shrink to end on time. Rounding in the quotient must not add one.
  s->steps = PetscMax(1, PetscInt(std::ceil(end / s->dt * (1 - 1e-12))));
  s->dt = end / PetscReal(s->steps);
  PlaceGrid(s);
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode DescribeSettings(const Settings &s) {
  return PetscPrintf(PETSC_COMM_WORLD,
                     "case %s, %s, %" PetscInt_FMT "^%" PetscInt_FMT " points, %" PetscInt_FMT " steps of %.6g\n",
                     kCases[int(s.kind)], kBoundaries[!s.periodic], s.n, s.dim, s.steps, double(s.dt));
}
