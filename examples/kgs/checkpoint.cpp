#include "checkpoint.hpp"

#include "output.hpp"
#include "paths.hpp"

#include <filesystem>
#include <sstream>

namespace {

std::string SolutionName(const std::string &solver, PetscInt age) { return solver + "_" + std::to_string(age); }

PetscErrorCode SaveField(const State &state, const std::string &name, int parts, Vec field, Records *records) {
  WholeField whole;

  PetscFunctionBeginUser;
  PetscCall(state.partition.Gather(field, parts, &whole));
  records->SetNumbers(name, whole);
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode SaveSolver(const State &state, const std::string &name, int parts, const SteppingSolver &solver,
                          Records *records) {
  PetscFunctionBeginUser;
  records->SetNumbers(name, {double(solver.work().solves), double(solver.work().iterations), double(solver.known())});
  for (PetscInt age = 0; age < solver.known(); ++age)
    PetscCall(SaveField(state, SolutionName(name, age), parts, solver.solution(age), records));
  PetscFunctionReturn(kSuccess);
}

// Only these are taken from a file. Later releases must give any new setting a default that keeps format 1's meaning.
OptionValues ParseSettings(const std::string &text) {
  OptionValues stored, values = AsOptions({});
  std::istringstream words(text);
  for (std::string name, value; words >> name >> value;) stored[name] = value;
  for (auto &[name, value] : values) {
    if (!stored.count(name)) ThrowDamaged("its settings lack " + name);
    value = stored[name];
  }
  return values;
}

} // namespace

PetscErrorCode Checkpoints::SetFromOptions(Presets *presets) {
  const char *restart = nullptr;
  PetscBool given;
  bool is_renewed = false;

  PetscFunctionBeginUser;
  PetscCall(GetOutputPath("-checkpoint", {}, &path_));
  PetscCall(schedule_.SetFromOptions("-checkpoint", path_, 0));
  // A run may go on from its own checkpoint, the one input that an output is meant to replace.
  PetscCall(PetscOptionsFindPair(nullptr, nullptr, "-restart", &restart, &given));
  if (!given) PetscFunctionReturn(kSuccess);
  std::error_code absent;
  PetscCall(OnFirstRank(path_, [&] { is_renewed = restart && std::filesystem::equivalent(restart, path_, absent); }));
  PetscCall(ShareFromFirstRank(&is_renewed));
  if (is_renewed) restart_path_ = restart;
  else PetscCall(GetInputPath("-restart", "the checkpoint of -restart", &restart_path_));

  std::string settings;
  PetscCall(OnFirstRank(restart_path_, [&] {
    restart_ = Records::Read(restart_path_);
    settings = restart_.Text("settings");
    ParseSettings(settings);
  }));
  PetscCall(ShareFromFirstRank(&settings));
  *presets = {restart_path_, ParseSettings(settings)};
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Checkpoints::RestoreField(const State &state, const std::string &name, int parts, Vec field) const {
  const std::size_t count = parts * std::size_t(state.settings.points());
  WholeField whole;

  PetscFunctionBeginUser;
  PetscCall(OnFirstRank(restart_path_, [&] { whole = restart_.Numbers(name, count); }));
  PetscCall(state.partition.Scatter(whole, parts, field));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Checkpoints::RestoreSolver(const State &state, const std::string &name, int parts,
                                          SteppingSolver &solver) const {
  constexpr PetscInt64 kMostWork = PetscInt64(1) << 53;
  SteppingSolver::Work work;
  PetscInt known = 0;

  PetscFunctionBeginUser;
  PetscCall(OnFirstRank(restart_path_, [&] {
    const std::vector<double> counts = restart_.Numbers(name, 3);
    work = {AsCount(counts[0], kMostWork), AsCount(counts[1], kMostWork)};
    known = PetscInt(AsCount(counts[2], std::numeric_limits<int>::max()));
  }));
  PetscCall(ShareFromFirstRank(&work));
  PetscCall(ShareFromFirstRank(&known));
  solver.Resume(work, known);
  for (PetscInt age = 0; age < solver.known(); ++age)
    PetscCall(RestoreField(state, SolutionName(name, age), parts, solver.solution(age)));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Checkpoints::Restore(Simulation &simulation) {
  Scheme &scheme = simulation.scheme;
  State &state = scheme.state;

  PetscFunctionBeginUser;
  PetscCall(OnFirstRank(restart_path_, [&] {
    first_step_ = PetscInt(AsCount(restart_.Numbers("step", 1)[0], std::numeric_limits<int>::max()));
    simulation.history.Restore(restart_, first_step_);
    simulation.series.Restore(restart_);
  }));
  PetscCall(ShareFromFirstRank(&first_step_));
  state.step = first_step_;
  PetscCheck(state.step <= state.settings.steps, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "%s is at t = %g, which is past -t_end", restart_path_.c_str(), double(state.time()));
  PetscCall(RestoreField(state, "psi", 2, state.psi));
  PetscCall(RestoreField(state, "phi", 1, state.phi));
  PetscCall(RestoreField(state, "rise", 1, state.rise));
  PetscCall(RestoreSolver(state, "psi_solver", 2, scheme.psi_solver));
  PetscCall(RestoreSolver(state, "phi_solver", 1, scheme.phi_solver));
  PetscCall(scheme.operators.UpdatePotential(state));
  restart_ = {};
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Checkpoints::Write(const Simulation &simulation) const {
  const Scheme &scheme = simulation.scheme;
  const State &state = scheme.state;
  std::ostringstream settings;
  Records records;

  PetscFunctionBeginUser;
  if (path_.empty()) PetscFunctionReturn(kSuccess);
  for (const auto &[name, value] : AsOptions(state.settings)) settings << name << ' ' << value << '\n';
  records.SetText("settings", settings.str());
  records.SetNumbers("step", {double(state.step)});
  PetscCall(SaveField(state, "psi", 2, state.psi, &records));
  PetscCall(SaveField(state, "phi", 1, state.phi, &records));
  PetscCall(SaveField(state, "rise", 1, state.rise, &records));
  PetscCall(SaveSolver(state, "psi_solver", 2, scheme.psi_solver, &records));
  PetscCall(SaveSolver(state, "phi_solver", 1, scheme.phi_solver, &records));
  simulation.history.Save(&records);
  simulation.series.Save(&records);
  PetscCall(WriteFile(path_, [&](std::ostream &file) { records.Write(file); }));
  PetscFunctionReturn(kSuccess);
}
