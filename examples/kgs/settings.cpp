#include "settings.hpp"

#include "numbers.hpp"
#include "resolution.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace {

constexpr std::array kCases{"plane", "soliton", "collision", "file"};
constexpr std::array kBoundaries{"periodic", "dirichlet"};
constexpr std::array kDirections{"diagonal", "axis"};
constexpr PetscInt kMostHistory = 12, kMostSteps = 1000000000;
constexpr PetscReal kRounding = 1e-12; // in the quotient of the end and the step, which must change neither
constexpr PetscErrorCode kBad = PETSC_ERR_USER_INPUT;

struct CoefficientOption {
  const char *name, *text;
  PetscReal Coefficients::*member;
};
constexpr std::array<CoefficientOption, 5> kCoefficients{{{"-dispersion", "a, of lap(psi)", &Coefficients::a},
                                                          {"-coupling", "g, of phi psi", &Coefficients::g},
                                                          {"-wave_speed", "c, of lap(phi)", &Coefficients::c},
                                                          {"-meson_mass", "mu, of phi", &Coefficients::mu},
                                                          {"-source", "lambda, of |psi|^2", &Coefficients::lambda}}};

template <class Spell>
std::string JoinAxes(const Settings &s, const char *separator, const Spell &spell) {
  std::string text = spell(0);
  for (int axis = 1; axis < s.dim; ++axis) text += separator + spell(axis);
  return text;
}

bool IsSameStep(PetscReal a, PetscReal b) { return std::abs(a - b) <= kRounding * b; }

PetscErrorCode CountSteps(PetscReal end, PetscReal dt, PetscInt *steps) {
  PetscFunctionBeginUser;
  PetscCheck(end / dt <= kMostSteps, PETSC_COMM_WORLD, kBad,
             "-t_end %g and -dt %g make more than %" PetscInt_FMT " steps", double(end), double(dt), kMostSteps);
  *steps = PetscMax(1, PetscInt(std::ceil(end / dt * (1 - kRounding))));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ReadEquation(Settings *s) {
  MPI_Comm comm = PETSC_COMM_WORLD;
  PetscInt kind = PetscInt(s->kind), boundary = 0, direction = 0;
  Coefficients &e = s->equation;

  PetscFunctionBeginUser;
  PetscOptionsBegin(comm, nullptr, "Klein-Gordon-Schroedinger problem", nullptr);
  const auto choose = [&](const char *option, const char *text, const auto &names, PetscInt *choice) {
    return PetscOptionsEList(option, text, nullptr, names.data(), names.size(), names[*choice], choice, nullptr);
  };
  PetscCall(choose("-case", "Initial data", kCases, &kind));
  PetscCall(choose("-boundary", "Condition on the walls", kBoundaries, &boundary));
  PetscCall(choose("-direction", "Where the soliton runs", kDirections, &direction));
  PetscCall(PetscOptionsInt("-dim", "Dimensions", nullptr, s->dim, &s->dim, nullptr));
  for (const auto &[name, text, member] : kCoefficients) {
    if (member == &Coefficients::lambda) e.lambda = e.g;
    PetscCall(PetscOptionsReal(name, text, nullptr, e.*member, &(e.*member), nullptr));
  }
  PetscOptionsEnd();
  s->kind = Case(kind);
  s->periodic = boundary == 0;
  s->diagonal = direction == 0 && s->dim > 1;

  PetscCheck(s->dim >= 1 && s->dim <= 3, comm, kBad, "-dim must be 1, 2 or 3, not %" PetscInt_FMT, s->dim);
  for (const auto &[name, text, member] : kCoefficients)
    PetscCheck(std::isfinite(e.*member), comm, kBad, "%s must be finite", name);
  PetscCheck(e.c >= 0 && e.mu >= 0, comm, kBad, "-wave_speed and -meson_mass must not be negative");
  PetscCheck(e.lambda != 0 || e.g == 0, comm, kBad, "-source 0 needs -coupling 0, or no energy is conserved");
  PetscFunctionReturn(kSuccess);
}

std::vector<PetscReal> DefaultBox(const Settings &s) {
  if (s.kind == Case::Plane) return {0, 2 * PETSC_PI};
  if (s.kind == Case::Soliton) return {0, s.diagonal ? 40 * PETSC_SQRT2 : 40};
  return {-10, 10};
}

// A case's carrier wave, plus the spread of its envelope. A grid too coarse for them could not measure them.
PetscReal WaveNumberOfCase(const Settings &s, PetscReal side) {
  const Coefficients &e = s.equation;
  if (s.kind == Case::Plane) return 2 * PETSC_PI / side;
  if (s.kind == Case::Soliton) return e.c / (4 * std::abs(e.a)) + 1.2 * e.mu / e.c;
  return 2 + 1.2;
}

PetscInt DefaultPoints(const Settings &s, PetscReal side) {
  constexpr PetscReal kLeast = 128, kMultiple = 16, kMost = 1 << 30;
  const PetscReal needed = kMultiple * std::ceil(side / ChooseSpacing(s, WaveNumberOfCase(s, side)) / kMultiple);
  return PetscInt(std::fmin(std::fmax(needed, kLeast), kMost));
}

PetscErrorCode ReadGrid(Settings *s) {
  MPI_Comm comm = PETSC_COMM_WORLD;
  std::array<PetscInt, 4> n{}; // PETSc ignores what does not fit, so both have room for one too many
  std::array<PetscReal, 7> given_ends{};
  PetscInt sizes = n.size(), count = given_ends.size();
  PetscBool has_n, has_box;

  PetscFunctionBeginUser;
  PetscOptionsBegin(comm, nullptr, "Grid", nullptr);
  PetscCall(PetscOptionsIntArray("-n", "Points along all axes, or along each", nullptr, n.data(), &sizes, nullptr));
  PetscCall(PetscOptionsRealArray("-box", "The two ends of all axes, or of each", nullptr, given_ends.data(), &count,
                                  nullptr));
  PetscOptionsEnd();
  PetscCall(PetscOptionsHasName(nullptr, nullptr, "-n", &has_n));
  PetscCall(PetscOptionsHasName(nullptr, nullptr, "-box", &has_box));
  PetscCheck(!has_n || sizes == 1 || sizes == s->dim, comm, kBad,
             "-n needs one number, or one for each of the %" PetscInt_FMT " axes of -dim", s->dim);
  PetscCheck(has_box || s->kind != Case::File, comm, kBad, "fields from files need their -box, as in -box -10,10");
  PetscCheck(!has_box || count == 2 || count == 2 * s->dim, comm, kBad,
             "-box needs two numbers, or two for each of the %" PetscInt_FMT " axes of -dim", s->dim);

  const auto ends = count > 0 ? std::vector(given_ends.begin(), given_ends.begin() + count) : DefaultBox(*s);
  for (int axis = 0; axis < s->dim; ++axis) {
    s->lower[axis] = ends[2 * axis % ends.size()];
    s->upper[axis] = ends[2 * axis % ends.size() + 1];
    const PetscReal side = s->upper[axis] - s->lower[axis];
    s->n[axis] = sizes > 0 ? n[axis % sizes] : DefaultPoints(*s, side);
    PetscCheck(s->n[axis] >= 3, comm, kBad, "-n must be at least 3, not %" PetscInt_FMT, s->n[axis]);
    PetscCheck(side > 0 && std::isfinite(side), comm, kBad, "-box must give each axis's lower end first, not %g,%g",
               double(s->lower[axis]), double(s->upper[axis]));
    s->h[axis] = side / (PetscReal(s->n[axis]) + (s->periodic ? 0 : 1));
    s->first[axis] = s->lower[axis] + (s->periodic ? 0 : s->h[axis]);
  }
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ReadScheme(Settings *s) {
  MPI_Comm comm = PETSC_COMM_WORLD;
  PetscBool has_order, has_dt;

  PetscFunctionBeginUser;
  PetscOptionsBegin(comm, nullptr, "Scheme", nullptr);
  PetscCall(PetscOptionsInt("-order", "Order in space; chosen if absent", nullptr, s->order, &s->order, &has_order));
  PetscCall(PetscOptionsReal("-dt", "Time step; chosen if absent", nullptr, s->dt, &s->dt, &has_dt));
  PetscCall(PetscOptionsReal("-t_end", "Final time", nullptr, s->end, &s->end, nullptr));
  PetscCall(PetscOptionsInt("-guess_history", "Earlier solutions that a solve starts from", nullptr, s->history,
                            &s->history, nullptr));
  PetscOptionsEnd();
  PetscCheck(!has_order || (s->order >= 2 && s->order <= 8 && s->order % 2 == 0), comm, kBad,
             "-order must be 2, 4, 6 or 8, not %" PetscInt_FMT, s->order);
  PetscCheck(!has_dt || (s->dt > 0 && std::isfinite(s->dt)), comm, kBad, "-dt must be positive, not %g", double(s->dt));
  PetscCheck(s->end > 0 && std::isfinite(s->end), comm, kBad, "-t_end must be positive, not %g", double(s->end));
  PetscCheck(s->history >= 0 && s->history <= kMostHistory, comm, kBad,
             "-guess_history must be 0 to %" PetscInt_FMT ", not %" PetscInt_FMT, kMostHistory, s->history);
  PetscFunctionReturn(kSuccess);
}

// The exact solutions do not exist for all problems.
PetscErrorCode CheckCase(const Settings &s) {
  MPI_Comm comm = PETSC_COMM_WORLD;
  const Coefficients &e = s.equation;
  const char *const name = kCases[int(s.kind)];

  PetscFunctionBeginUser;
  if (!s.has_exact_solution()) PetscFunctionReturn(kSuccess);
  PetscCheck(s.periodic, comm, kBad, "-case %s does not vanish on the walls, so it needs -boundary periodic", name);
  PetscCheck(e.mu > 0, comm, kBad, "-case %s needs a positive -meson_mass", name);
  if (s.kind == Case::Plane) PetscFunctionReturn(kSuccess);
  PetscCheck(
      e.c > 0 && e.a * e.g * e.lambda > 0, comm, kBad,
      "-case soliton needs a positive -wave_speed, and a positive product of -dispersion, -coupling and -source");
  PetscCheck(!s.diagonal || PetscEqualReal(s.upper[0] - s.lower[0], s.upper[1] - s.lower[1]), comm, kBad,
             "-direction diagonal needs a -box that is as long in x as in y");
  PetscFunctionReturn(kSuccess);
}

// The step of a run under way stays, so the end moves to the next whole step. The -dt that the step once shrank from
// means the same.
PetscErrorCode KeepStep(const OptionValues &earlier, Settings *s) {
  PetscReal dt, end;
  PetscInt steps;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsStringToReal(earlier.at("-dt").c_str(), &dt));
  PetscCall(PetscOptionsStringToReal(earlier.at("-t_end").c_str(), &end));
  PetscCall(CountSteps(end, s->dt, &steps));
  if (IsSameStep(end / PetscReal(steps), dt)) s->dt = dt;
  PetscCall(CountSteps(s->end, s->dt, &s->steps));
  if (!IsSameStep(s->end / PetscReal(s->steps), s->dt)) s->end = PetscReal(s->steps) * s->dt;
  PetscFunctionReturn(kSuccess);
}

} // namespace

OptionValues AsOptions(const Settings &s) {
  OptionValues values{
      {"-case", kCases[int(s.kind)]},
      {"-boundary", kBoundaries[!s.periodic]},
      {"-direction", kDirections[!s.diagonal]},
      {"-dim", Exactly(s.dim)},
      {"-n", JoinAxes(s, ",", [&](int axis) { return Exactly(s.n[axis]); })},
      {"-box", JoinAxes(s, ",", [&](int axis) { return Exactly(s.lower[axis]) + "," + Exactly(s.upper[axis]); })},
      {"-order", Exactly(s.order)},
      {"-dt", Exactly(s.dt)},
      {"-t_end", Exactly(s.end)},
      {"-guess_history", Exactly(s.history)}};
  for (const auto &[name, text, member] : kCoefficients) values[name] = Exactly(s.equation.*member);
  return values;
}

PetscErrorCode ReadSettings(const Presets &presets, Settings *s) {
  PetscFunctionBeginUser;
  for (const auto &[name, value] : presets.values) PetscCall(SetDefaultOptions({{name.c_str(), value.c_str()}}));
  PetscCall(ReadEquation(s));
  PetscCheck(s->kind != Case::File || !presets.values.empty(), PETSC_COMM_WORLD, kBad,
             "-case file needs -initial_psi, -initial_phi or -initial_phi_t");
  PetscCall(ReadScheme(s));
  PetscCall(ReadGrid(s));
  if (presets.values.count("-dt")) PetscCall(KeepStep(presets.values, s));
  else if (s->dt > 0) PetscCall(DivideTime(s->dt, s));

  const OptionValues asked = AsOptions(*s);
  for (const auto &[name, value] : presets.values)
    PetscCheck(asked.at(name) == value || name == "-t_end" || name == "-guess_history", PETSC_COMM_WORLD, kBad,
               "%s means %s %s, but the options say %s", presets.file.c_str(), name.c_str(), value.c_str(),
               asked.at(name).c_str());
  PetscCall(CheckCase(*s));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode DivideTime(PetscReal longest, Settings *s) {
  PetscFunctionBeginUser;
  PetscCall(CountSteps(s->end, longest, &s->steps));
  const PetscReal share = s->end / PetscReal(s->steps);
  s->dt = IsSameStep(share, longest) ? longest : share;
  PetscFunctionReturn(kSuccess);
}

std::string GridName(const Settings &s) {
  if (std::count(s.n.begin(), s.n.end(), s.n[0]) == s.dim) return Exactly(s.n[0]) + "^" + Exactly(s.dim);
  return JoinAxes(s, "x", [&](int axis) { return Exactly(s.n[axis]); });
}

PetscErrorCode DescribeSettings(const Settings &s) {
  return PetscPrintf(
      PETSC_COMM_WORLD, "case %s, %s, %s points, %" PetscInt_FMT " steps of %.6g\norder %" PetscInt_FMT "\n",
      kCases[int(s.kind)], kBoundaries[!s.periodic], GridName(s).c_str(), s.steps, double(s.dt), s.order);
}
