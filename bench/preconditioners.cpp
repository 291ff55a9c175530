#include "table.hpp"

#include <array>

namespace slant::bench {
namespace {

using Names = std::vector<std::string>;

// The seconds that PETSc has logged so far.
PetscErrorCode GetEventTimes(const Names &events, std::vector<double> *seconds) {
  PetscFunctionBeginUser;
  seconds->clear();
  for (const std::string &name : events) {
    PetscLogEvent event;
    PetscEventPerfInfo info;
    PetscCall(PetscLogEventGetId(name.c_str(), &event));
    PetscCheck(event >= 0, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "There is no event %s", name.c_str());
    PetscCall(PetscLogEventGetPerfInfo(0, event, &info));
    seconds->push_back(info.time);
  }
  PetscFunctionReturn(kSuccess);
}

struct Setups {
  double first, later;
  std::vector<double> by_event; // in the first
};

PetscErrorCode TimeSetups(PC pc, Mat A, Vec z, const Names &events, Setups *setups) {
  std::vector<double> before;
  const auto set_up = [&] { return PCSetUp(pc); };

  PetscFunctionBeginUser;
  PetscCall(MatScale(A, 2)); // changes the values, and brings them to the device
  PetscCall(GetEventTimes(events, &before));
  PetscCall(Time(1, z, set_up, &setups->first));
  PetscCall(GetEventTimes(events, &setups->by_event));
  for (std::size_t k = 0; k < events.size(); ++k) setups->by_event[k] -= before[k];
  PetscCall(MatScale(A, 0.5));
  PetscCall(Time(1, z, set_up, &setups->later));
  PetscFunctionReturn(kSuccess);
}

// The first of three solvers loads the kernels, and the faster of the others counts.
PetscErrorCode TimePreconditioner(const char *problem, const std::string &name, Mat A, double product,
                                  const Names &events) {
  OwnedVec r, z;
  OwnedKSP ksp;
  PC pc;
  std::array<Setups, 3> setups{};
  double application;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, z.address(), r.address()));
  PetscCall(VecSetRandom(r, nullptr));
  for (Setups &each : setups) {
    ksp = {};
    PetscCall(CreateSolver(name, A, ksp.address()));
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(TimeSetups(pc, A, z, events, &each));
  }
  PetscCall(TimeMedian(
      z, [&] { return PCApply(pc, r, z); }, &application));
  const Setups &best = setups[1].first < setups[2].first ? setups[1] : setups[2];
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "| %s | %s | %.1f | %.2f | %.1f | %.0f | %.2f |", problem, name.c_str(),
                        1e3 * best.first, 1e3 * best.later, best.later / product, 1e6 * application,
                        application / product));
  for (const double seconds : best.by_event) PetscCall(PetscPrintf(PETSC_COMM_WORLD, " %.1f |", 1e3 * seconds));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "\n"));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode TimePreconditioners(const Run &run, const char *problem, Mat original, const Names &events) {
  OwnedMat A;
  OwnedVec x, y;
  double product;

  PetscFunctionBeginUser;
  PetscCall(MatConvert(original, run.stock_type(), MAT_INITIAL_MATRIX, A.address()));
  PetscCall(MatCreateVecs(A, x.address(), y.address()));
  PetscCall(VecSetRandom(x, nullptr));
  PetscCall(TimeMedian(
      y, [&] { return MatMult(A, x, y); }, &product));
  for (const std::string &name : run.cases) PetscCall(TimePreconditioner(problem, name, A, product, events));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode PrintPreconditioners(const Run &run) {
  Names columns{"first setup, ms", "later setup, ms", "in products", "application, us", "in products"}, events;

  PetscFunctionBeginUser;
  PetscCall(GetList("-events", &events));
  if (!events.empty()) PetscCall(PetscLogDefaultBegin());
#ifdef PETSC_HAVE_CUDA
  if (!events.empty()) PetscCall(PetscLogGpuTime()); // an event then waits for its kernels
#endif
  columns.insert(columns.end(), events.begin(), events.end());
  PetscCall(PrintTable(run, "", columns,
                       [&](const char *problem, Mat A) { return TimePreconditioners(run, problem, A, events); }));
  PetscFunctionReturn(kSuccess);
}

} // namespace slant::bench
